"""What the instructor writes, and what each part is worth."""

from datetime import datetime, timedelta

SPREAD_PROBLEM = '''
"""The spread of a sample."""

from autograder import parts

statement = r"A sample is $<<xs>>$."


def givens(draw):
    xs = draw.integers(5, between=(1, 40))
    draw.require(len(set(xs)) == 5, "distinct values")
    return {"xs": xs}


centre = parts.number("Find its mean.")
variance = parts.number(r"Find its variance, dividing by $n$.")
why = parts.manual("Why is this estimate biased?")


def cases(draw):
    for n in [1, 2, 5, 30]:
        yield (draw.rng.normal(size=n),)


@parts.function(cases=cases)
def width(x):
    """Return the largest entry of x minus its smallest. x has shape (n,), with n >= 1."""
'''
SPREAD_SOLUTION = """
def centre(xs):
    return sum(xs) / 5


def variance(xs, centre):
    return sum((x - centre) ** 2 for x in xs) / 4


def why():
    return "Two points for saying that the mean was fitted to the same sample."


def width(x):
    return x.max() - x.min()
"""
WRONG_KEY, MENDED_KEY = "for x in xs) / 4", "for x in xs) / 5"

ADAPTED = {
    "mine/alarm": ("probability/bayes_alarm", "an email is spam", "a login is an attack"),
    "mine/norms": ("linear_algebra/norms", "(-7, 7)", "(-9, 9)"),
}
ALARM = {"evidence": 1, "posterior": 2, "general": 2, "belief": 3}
NORMS = {"taxicab": 1, "distance": 1, "two_valued": 2, "lp_norm": 3}
SPREAD = {"centre": 1, "variance": 2, "why": 2, "width": 2}
POINTS = {
    "hw1": {"mine/alarm": ALARM},
    "hw2": {"mine/spread": SPREAD, "mine/norms": NORMS},
    "quiz1": {"mine/alarm": ALARM},
    "midterm": {
        "linear_algebra/product_shapes": {"two_factors": 1, "defined": 2, "product_shape": 3},
        "probability/joint_table": {"marginal": 2, "conditional": 1},
    },
}

POLICY = """
title = "Machine learning"
timezone = "America/Toronto"
roster = "roster.csv"
times = "times.csv"

[late]
penalty = "20%"
per = "24 hours"
refuse_after = "72 hours"

[tokens]
count = 1
lasts = "24 hours"

[categories.homework]
weight = "50%"
assignments = {homework}
best = {best}

[categories.quizzes]
weight = "1/6"
assignments = {quizzes}

[categories.midterm]
weight = "1/3"

[grade.thresholds]
A = "85%"
B = "70%"
C = "55%"
F = "0%"
"""


def due(homework):
    return datetime(2021, 1, 8, 17) + timedelta(weeks=int(homework[2:]))


def worth(name):
    return {part: each for parts in POINTS[name].values() for part, each in parts.items()}


def assignment(name):
    lines = [f'title = "{name.title()}"', f'seed = "private {name}"']
    if name.startswith("quiz"):
        return "\n".join([*lines, f'follows = "hw{name[4:]}.toml"'])
    lines.append("groups = false" if name == "midterm" else f'due = "{due(name):%Y-%m-%d %H:%M}"')
    for problem, parts in POINTS[name].items():
        points = ", ".join(f"{part} = {each}" for part, each in parts.items())
        lines += ["[[problems]]", f"id = {problem!r}", f"parts = {list(parts)}"]
        lines.append(f"points = {{ {points} }}")
    return "\n".join(lines)
