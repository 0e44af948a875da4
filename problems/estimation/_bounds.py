"""Two inequalities, as a statement prints them."""

INEQUALITIES = r"""
- **Chebyshev.** $P(|Z-\mathbb E[Z]|\ge t)\le\operatorname{Var}[Z]/t^2$.
- **Hoeffding.** If $S$ is a sum of $n$ independent terms, each in $[a,b]$, then
  $P(S-\mathbb E[S]\ge t)\le\exp\left(-\frac{2t^2}{n(b-a)^2}\right)$, and the same holds for
  $\mathbb E[S]-S$.
"""
