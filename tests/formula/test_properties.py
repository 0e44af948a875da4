"""An expression equals its rewrites and printed forms, and differs from its perturbations."""

import re

import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.printing.numpy import NumPyPrinter

from autograder.formula import equivalent, read

SYMBOLS = {
    **dict.fromkeys(("a", "theta"), "positive"),
    **dict.fromkeys(("x", "y"), "positive sequence"),
    **dict.fromkeys(("A", "B"), "matrix d d"),
}
SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None)
CONSTANTS = [*sympy.symbols("a theta", positive=True), sympy.Rational(3, 2)]
i, n, d = sympy.symbols("i n d", integer=True, positive=True)
SAMPLES = [sympy.IndexedBase(name, positive=True)[i] for name in "xy"]


def positive_expressions(leaves):
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: st.one_of(
            st.builds(lambda p, q: p + q, inner, inner),
            st.builds(lambda p, q: p * q, inner, inner),
            st.builds(lambda p, q: p / q**2, inner, inner),
            st.builds(lambda p: sympy.log(1 + p), inner),
            inner.map(sympy.sqrt),
        ),
        max_leaves=6,
    )


MATRICES = st.recursive(
    st.sampled_from([sympy.MatrixSymbol(name, d, d) for name in "AB"]),
    lambda inner: st.one_of(
        st.builds(lambda p, q: p + q, inner, inner),
        st.builds(lambda p, q: p * q, inner, inner),
        st.builds(lambda p, c: c * p, inner, st.sampled_from(CONSTANTS)),
        st.builds(lambda p, q: sympy.Trace(p) * q, inner, inner),
        inner.map(lambda p: p.T),
        inner.map(lambda p: p.I),
    ),
    max_leaves=5,
)


class WithTraces(NumPyPrinter):
    def _print_Trace(self, trace):
        return f"numpy.trace({self._print(trace.arg)})"


def in_numpy(expression):
    return WithTraces().doprint(expression).replace("numpy.", "np.")


def in_unicode(expression):
    raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    text = re.sub(
        r"\*\*(?:(\d+)|\((-\d+)\))", lambda m: (m[1] or m[2]).translate(raised), str(expression)
    )
    signs = {"**": "^", "*": "×", "/": "÷", "-": "−", ".T": "ᵀ", "[i]": "ᵢ"}
    for plain, sign in (signs | {"theta": "θ", "sqrt": "√", "log": "ln"}).items():
        text = text.replace(plain, sign)
    return text


def assert_only_these_match(expression, forms):
    (own,) = read(str(expression), SYMBOLS)
    for form in (*forms, sympy.latex(expression), in_unicode(expression), own.text, own.latex):
        assert equivalent(form, expression, SYMBOLS), form
        assert equivalent(f"({form})*(1 + 1e-30)", expression, SYMBOLS).status == "different", form


@SEEDED
@given(positive_expressions(CONSTANTS))
def test_scalars(expression):
    forms = [sympy.expand(expression), sympy.together(expression), in_numpy(expression)]
    assert_only_these_match(expression, forms)


@SEEDED
@given(positive_expressions([*CONSTANTS, *SAMPLES]), st.sampled_from(SAMPLES))
def test_sums(weight, sample):
    term = weight * sample + sample
    total = sympy.Sum(term, (i, 1, n))
    forms = [sympy.expand(total), f"∑ᵢ ({in_unicode(term)})", f"sum({term} for i in range(n))"]
    forms.append(f"np.sum({str(term).replace('[i]', '')})")
    forms.append(f"({term}) + ... + ({term})".replace("[i]", "_1", str(term).count("[i]")))
    forms[-1] = forms[-1].replace("[i]", "_n")
    assert_only_these_match(total, forms)
    assert equivalent(sympy.Sum(term, (i, 2, n)), total, SYMBOLS).status == "different"


@SEEDED
@given(MATRICES)
def test_matrices(matrix):
    assert_only_these_match(matrix, [matrix.expand(), f"({matrix.T}).T", in_numpy(matrix)])
