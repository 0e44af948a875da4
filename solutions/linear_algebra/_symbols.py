"""Matrices of distinct symbols, on which an identity can be proved entry by entry."""

import sympy


def generic(name, rows, columns=1):
    return sympy.Matrix(rows, columns, sympy.symbols(f"{name}:{rows * columns}", real=True))
