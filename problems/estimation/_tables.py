"""Quantiles, as a statement prints them."""

NORMAL = {"0.9": 1.282, "0.95": 1.645, "0.975": 1.96, "0.99": 2.326, "0.995": 2.576}
STUDENT = {
    3: [1.638, 2.353, 3.182, 4.541, 5.841],
    4: [1.533, 2.132, 2.776, 3.747, 4.604],
    5: [1.476, 2.015, 2.571, 3.365, 4.032],
    6: [1.44, 1.943, 2.447, 3.143, 3.707],
    7: [1.415, 1.895, 2.365, 2.998, 3.499],
}


def quantile_table(degrees=()):
    rows = {"standard Gaussian": NORMAL.values()}
    rows |= {f"Student's $t$, {k} degrees of freedom": STUDENT[k] for k in degrees}
    lines = ["| $q$ | " + " | ".join(NORMAL) + " |", "|---" * (len(NORMAL) + 1) + "|"]
    for name, row in rows.items():
        lines.append(f"| {name} | " + " | ".join(f"{each:.3f}" for each in row) + " |")
    return "\n".join(lines)
