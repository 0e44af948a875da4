import sympy


def test_updates_in_five_epochs(answer):
    assert answer("optimization/epochs", "updates", samples=4096, size=32, epochs=5) == 640


def test_minimum_of_a_shifted_square(answer):
    assert answer("optimization/closed_form", "minimiser", centre=3, penalty=0) == 3


def test_square_plus_exponential_is_convex_with_no_closed_form(answer):
    w = sympy.Symbol("w", real=True)
    f = w**2 + sympy.exp(w)
    assert answer("optimization/convexity", "convex", candidates=[f]) == {0}
    assert answer("optimization/closed_form", "solvable", shapes=[f], values=[1]) == set()
