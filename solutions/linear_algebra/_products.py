"""The shape of a product: by the rule, by sympy's matrix algebra, and in words."""

from itertools import pairwise

import sympy

from problems.linear_algebra._products import TRANSPOSE, factor_shape


def shapes_in(product, sizes):
    return [factor_shape(factor, sizes) for factor in product.split()]


def shape_of(product, sizes):
    shapes = shapes_in(product, sizes)
    fits = all(left[1] == right[0] for left, right in pairwise(shapes))
    return (shapes[0][0], shapes[-1][1]) if fits else "undefined"


def shape_ignoring_misfit(product, sizes):
    shapes = shapes_in(product, sizes)
    return (shapes[0][0], shapes[-1][1]) if shape_of(product, sizes) == "undefined" else None


def multiplied(product, sizes):
    """Let sympy multiply. A size that is a letter stands for a number unlike the others."""
    letters = {"n": 101, "d": 103, "k": 107}
    factors = []
    for factor in product.split():
        matrix = sympy.MatrixSymbol(factor[0], *(letters.get(s, s) for s in sizes[factor[0]]))
        factors.append(matrix.T if factor.endswith(TRANSPOSE) else matrix)
    try:
        shape = sympy.MatMul(*factors).shape
    except sympy.ShapeError:
        return "undefined"
    names = {number: letter for letter, number in letters.items()}
    return tuple(names.get(size, size) for size in shape)


def working(product, sizes):
    chain = "".join(rf"({rows}\times {columns})" for rows, columns in shapes_in(product, sizes))
    shape = shape_of(product, sizes)
    if shape == "undefined":
        return f"${product}$ is ${chain}$, which is undefined: two neighbouring sizes differ."
    return rf"${product}$ is ${chain}$, which gives ${shape[0]}\times {shape[1]}$."
