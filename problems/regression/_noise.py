"""The ways to state the spread of a Gaussian."""

DENSITIES = {
    "variance": r"\frac1{\sqrt{2\pi S}}\exp\left(-\frac{Z^2}{2S}\right)",
    "standard deviation": r"\frac1{S\sqrt{2\pi}}\exp\left(-\frac{Z^2}{2S^2}\right)",
    "precision": r"\sqrt{\frac{S}{2\pi}}\exp\left(-\frac{S\,Z^2}{2}\right)",
}


def density(spread, symbol, variable):
    """The density of a Gaussian with mean 0, whose `spread` is called `symbol`."""
    return DENSITIES[spread].replace("S", symbol).replace("Z", variable)
