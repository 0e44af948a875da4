"""The keys and explanations of a choice among statements."""


def holding(facts, offered):
    """The offered statements that `facts` finds true."""
    return {key for key in offered if facts[key]}


def reasons(claims, true, false, offered):
    """A Markdown list, with a reason for each offered statement."""
    why = true | false
    return "\n".join(
        f"- {claims[key]} **{'Yes' if key in true else 'No'}.** {why[key]}" for key in offered
    )
