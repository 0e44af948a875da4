r"""Products written as LaTeX, with a space between factors: "A B^\top C"."""

TRANSPOSE = r"^\top"


def factor_shape(factor, sizes):
    rows, columns = sizes[factor[0]]
    return (columns, rows) if factor.endswith(TRANSPOSE) else (rows, columns)


def draw_product(draw, sizes, length, slip=False):
    """With `slip`, one factor does not fit the one before it."""
    factors = [name + mark for name in sizes for mark in ("", TRANSPOSE)]
    chosen, place = [draw.choice(factors)], draw.integer(1, length - 1) if slip else None
    for index in range(1, length):
        width = factor_shape(chosen[-1], sizes)[1]
        fitting = [f for f in factors if (factor_shape(f, sizes)[0] == width) != (index == place)]
        fresh = [f for f in fitting if f[0] != chosen[-1][0]]
        chosen.append(draw.choice(draw.choice([fresh, fresh, fitting]) or fitting))
    return " ".join(chosen)
