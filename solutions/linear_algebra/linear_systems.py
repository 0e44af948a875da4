import numpy as np
import sympy

from autograder import mistake, proof

explanation = r"""
Multiply the second equation by $<<A[0, 0]>>$ and subtract $<<A[1, 0]>>$ times the first. That
leaves $<<[A.det()]|terms(["x_2"])>>=<<A.det()*solution[1]>>$, so $x_2=<<solution[1]>>$, and
substituting gives $x_1=<<solution[0]>>$.

Row reduction of the second system, with its right-hand side as a last column, ends at
$$<<reduced>>.$$
<% if how_many == "none" %>The last row says $0=1$, so there is no solution.
<% elif how_many == "one" %>Every unknown has a pivot, so there is exactly one solution.
<% else %>The last row says $0=0$ and one unknown is free, so there are infinitely many solutions.
<% endif %>

In the third system, put $x_2=<<[1, -q]|terms(["s", "x_1"])>>$ into the first equation:
$(t<<(-p*q)|signed>>)x_1=<<[r, -p]|terms(["", "s"])>>$. So for $t\ne<<p*q>>$,
$x_<<unknown>>=<<parametric>>$.

`eliminate` clears one column at a time. It first swaps in the remaining row whose entry there is
largest in size, since dividing by a tiny pivot drowns the other rows in rounding error.
"""


def solution(A, b):
    return A.inv() @ b


def reduced(system):
    return system.rref(pivots=False)


def how_many(system):
    rank = system[:, :3].rank()
    return "one" if rank == 3 else "many" if system.rank() == rank else "none"


def parametric(p, q, r, unknown):
    s, t = sympy.symbols("s t")
    return (r - p * s if unknown == 1 else t * s - q * r) / (t - p * q)


def eliminate(A, b):
    rows = np.column_stack([A, b])
    for j in range(len(b)):
        best = j + np.abs(rows[j:, j]).argmax()
        rows[[j, best]] = rows[[best, j]]
        pivot = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[j] = pivot
    return rows[:, -1]


@mistake(
    solution, says="That solves the transposed system. Each equation is a *row* of the matrix."
)
def transposed(A, b):
    return solution(A.T, b)


@mistake(how_many, says="Row-reduce with the right-hand side included, and read the last row.")
def determinant_alone(system):
    return {"none": "many", "many": "none"}.get(how_many(system))


@mistake(parametric, says="That is the other unknown.", credit=0.5)
def other_unknown(p, q, r, unknown):
    return parametric(p, q, r, 3 - unknown)


@proof(solution, eliminate)
def by_cramers_rule(A, b):
    def replaced(j):
        return A[:, :j].row_join(b).row_join(A[:, j + 1 :])

    return [replaced(j).det(method="laplace") / A.det(method="laplace") for j in range(A.cols)]


@proof(how_many)
def by_the_solution_set(system):
    found = sympy.linsolve(system, sympy.symbols("x:3"))
    return "none" if not found else "many" if found.free_symbols else "one"


@proof(parametric)
def by_solving(p, q, r, unknown):
    s, t, *x = sympy.symbols("s t x_1 x_2")
    (found,) = sympy.linsolve([t * x[0] + p * x[1] - r, q * x[0] + x[1] - s], x)
    return found[unknown - 1]
