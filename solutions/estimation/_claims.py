"""Statements to tick. `facts` maps each one's key to its truth and the reason."""


def true_ones(facts, shown):
    return {key for key in shown if facts[key][0]}


def reasons(facts, shown):
    return "\n".join(f"- {facts[key][1]}" for key in shown)


def misjudged(facts, shown, key):
    """The answer of a student who is wrong about this one statement."""
    return true_ones(facts, shown) ^ {key} if key in shown else None
