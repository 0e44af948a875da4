"""Joint tables: drawing them, printing them, and cases for code."""

import numpy as np
import sympy

# Shows the given `table`, with X down the side and Y along the top.
TABLE = r"""
| $P(X,Y)$ |<% for j in range(table.cols) %> $Y=<<j>>$ |<% endfor %>

|---|<% for j in range(table.cols) %>---|<% endfor %>

<% for i in range(table.rows) %>
| $X=<<i>>$ |<% for j in range(table.cols) %> $<<table[i, j]|decimal>>$ |<% endfor %>

<% endfor %>
"""


def draw_table(draw, rows, columns):
    return sympy.Matrix(rows, columns, draw.probabilities(rows * columns, denominator=20))


def random_joint(draw, *shape):
    weights = draw.rng.uniform(0.05, 1, size=shape) ** 2
    return weights / np.sum(weights)
