"""Choices among claims. A table of facts maps a claim's key to (whether it is true, why)."""


def true_among(facts, offered):
    return {key for key in offered if facts[key][0]}


def reasons_for(facts, offered):
    return "\n".join(f"- {facts[key][1]}" for key in offered)


def misjudged(facts, offered, key):
    """The answer of a student who is wrong about this claim alone, if it is offered."""
    return true_among(facts, offered) ^ {key} if key in offered else None
