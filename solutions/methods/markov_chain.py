import numpy as np
import sympy

from autograder import mistake, proof

explanation = r"""
Each step depends only on the state before it, so the path has probability
$<<steps|map("decimal")|join("\\cdot")>>=<<journey|decimal>>$.

Write $P=<<P|decimal>>$, whose row $i$ holds the steps out of state $i$. The distribution of
$X_1$ is row <<start>>. Multiplying it by $P$ gives that of $X_2$: $<<two_steps|list|decimal>>$.

A stationary row $\pi$ has $\pi P=\pi$. One of those three equations is redundant, so replace it by
$\pi_1+\pi_2+\pi_3=1$. The solution is $<<stationary|list>>$. The code can solve the same system,
which works even where repeated multiplication never settles.

With two states, the flows each way must balance:
$<<"\\pi_1a=\\pi_2b" if leaving else "\\pi_1(1-a)=\\pi_2(1-b)">>$. So
$\pi_<<first>>=<<two_states>>$.
"""


def steps(P, start, path):
    return [P[i - 1, j - 1] for i, j in zip([start, *path], path, strict=False)]


def journey(steps):
    return sympy.prod(steps)


def two_steps(P, start):
    return list(P.row(start - 1) @ P)


def stationary(P):
    return (sympy.eye(3) - P.T + sympy.ones(3)).LUsolve(sympy.ones(3, 1))


def two_states(first, leaving):
    arriving = "b" if first == 1 else "a"
    return f"{arriving}/(a + b)" if leaving else f"(1 - {arriving})/(2 - a - b)"


def stationary_distribution(P):
    # Adding 1 to every entry folds the condition that the total is 1 into each equation.
    return np.linalg.solve(np.eye(len(P)) - P.T + 1, np.ones(len(P)))


TRANSPOSED = "Check whether a row or a column holds the steps out of a state."


@mistake(journey, says=TRANSPOSED)
def path_transposed(P, start, path):
    wrong = journey(steps(P.T, start, path))
    return None if wrong == journey(steps(P, start, path)) else wrong


@mistake(two_steps, says=TRANSPOSED)
def transposed(P, start):
    return two_steps(P.T, start)


@mistake(two_steps, says="That is the distribution after one step.")
def one_step(P, start):
    return list(P.row(start - 1))


@mistake(stationary, says=TRANSPOSED)
def uniform():
    return [sympy.Rational(1, 3)] * 3


@mistake(two_states, says="A state that is hard to leave should hold more of the probability.")
def other_state(first, leaving):
    return two_states(3 - first, leaving)


@mistake(stationary_distribution, says=TRANSPOSED)
def right_eigenvector(P):
    return np.full(len(P), 1 / len(P))


@proof(journey)
def by_filtering(P, start, path):
    mass = sympy.eye(3).row(start - 1)
    for state in path:
        mass = mass @ P @ sympy.diag(*(int(state == j) for j in (1, 2, 3)))
    return sum(mass)


@proof(two_steps)
def by_summing_paths(P, start):
    return [sum(by_filtering(P, start, [via, end]) for via in (1, 2, 3)) for end in (1, 2, 3)]


@proof(stationary, stationary_distribution)
def by_the_tree_theorem(P):
    """Each state's weight is a principal minor of I - P, which counts the trees that lead to it."""
    weights = [(sympy.eye(P.rows) - P).minor(i, i) for i in range(P.rows)]
    return [weight / sum(weights) for weight in weights]


@proof(two_states)
def in_symbols(first, leaving):
    a, b = sympy.symbols("a b")
    rows = [[1 - a, a], [b, 1 - b]] if leaving else [[a, 1 - a], [1 - b, b]]
    return by_the_tree_theorem(sympy.Matrix(rows))[first - 1]
