"""A small directed graphical model."""

from itertools import combinations, product

from autograder import parts

prerequisites = ["probability/conditional_independence", "methods/naive_bayes"]
difficulty = "hard"
minutes = 25

# Each node's parents, by position.
GRAPHS = [
    [(), (), (0, 1), (2,)],
    [(), (0,), (0,), (1, 2)],
    [(), (0,), (1,), (2,)],
    [(), (0,), (1,), (1,)],
    [(), (), (0, 1), (1,)],
    [(), (0,), (), (1, 2)],
]

statement = r"""
A Bayesian network has four binary variables, and just these edges:
$<% for parent, child in edges %><<parent>>\to <<child>><<"" if loop.last else ", ">><% endfor %>$.

| Event | Probability |
|---|---|
<% for node, table in tables.items() %>
<% for row, p in table.items() %>
| $<<node>>=1$<% for parent in parents[node] %> <<"given" if loop.first else "and">> $<<parent>>=<<
row[loop.index0]>>$<% endfor %> | <<p|decimal>> |
<% endfor %>
<% endfor %>
"""


def givens(draw):
    names = draw.shuffle("ABCD")
    graph = zip(names, draw.choice(GRAPHS), strict=True)
    parents = {name: [names[i] for i in own] for name, own in graph}
    tables = {}
    for name, own in parents.items():
        rows = list(product([0, 1], repeat=len(own)))
        chances = draw.sample([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], len(rows))
        tables[name] = dict(zip(rows, chances, strict=True))
    edges = [(parent, name) for name in names for parent in parents[name]]
    apart = [(a, b) for a, b in combinations(names, 2) if (a, b) not in edges]
    claims = []
    for a, b in apart:
        c, d = sorted(set(names) - {a, b})
        claims += [a + b + given for given in ("", c, d, c + d)]
    return {
        "parents": parents,
        "edges": edges,
        "tables": tables,
        "state": dict(zip("ABCD", draw.integers(4, between=(0, 1)), strict=True)),
        "hidden": draw.choice([parent for parent, _ in edges]),
        "offered": draw.sample(claims, 5),
        "large": sorted(draw.sample("ABCD", 2)),
    }


def wordings(offered):
    return {
        claim: f"${claim[0]}$ and ${claim[1]}$ are independent"
        + (f" given ${'$ and $'.join(claim[2:])}$." if claim[2:] else ".")
        for claim in offered
    }


joint = parts.number("Find $P(A=<<state.A>>,B=<<state.B>>,C=<<state.C>>,D=<<state.D>>)$.")
conditional = parts.number(
    r"""Find $P(<<hidden>>=<<state[hidden]>>\mid <% for name in "ABCD" if name != hidden %>
    <<name>>=<<state[name]>><<"" if loop.last else ",">><% endfor %>)$.""",
    points=2,
    digits=3,
)
independent = parts.choice(
    "Select every statement that the graph guarantees, whatever the probabilities are.",
    wordings,
    several=True,
    points=2,
)
parameters = parts.formula(
    """Keep the graph, but let $<<large[0]>>$ and $<<large[1]>>$ take $k$ values each. The other two
    stay binary. How many free parameters do the tables have? Probabilities that must add up to 1
    have one free parameter fewer than their number.""",
    symbols={"k": "positive integer"},
    points=2,
)
