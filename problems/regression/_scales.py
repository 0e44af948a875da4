"""The factors that courses put before a sum of squared errors."""

SCALES = {"sum": "", "half": r"\frac12", "mean": r"\frac1n", "half mean": r"\frac1{2n}"}
