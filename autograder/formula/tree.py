"""Formulas as nested tuples: an operation's name, then its operands.

Leaves are ("num", "0.25"), ("sym", "x") and ("const", "pi"). ("call", name, *arguments) is a
built-in function and ("apply", name, *arguments) a declared one. ("over", "sum", index, low, high,
body) binds an index. ("compare", "<", a, b) is 1 where it holds, else 0.
"""

from collections.abc import Iterator, Mapping
from typing import Any

Node = tuple[Any, ...]

ZERO: Node = ("num", "0")
ONE: Node = ("num", "1")
TWO: Node = ("num", "2")
E: Node = ("const", "e")
INFINITY: Node = ("const", "oo")


def children(node: Node) -> list[Node]:
    return [part for part in node if type(part) is tuple]


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and everything under it, from left to right."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(children(node))


def depth(node: Node) -> int:
    levels, level = 0, [node]
    while level:
        levels, level = levels + 1, [child for parent in level for child in children(parent)]
    return levels


def free_names(node: Node) -> list[str]:
    """Return the names that no sum or product binds, in order of appearance."""
    names: dict[str, None] = {}
    stack: list[tuple[Node, tuple[str, ...]]] = [(node, ())]
    while stack:
        node, bound = stack.pop()
        if node[0] in ("sym", "apply") and node[1] not in bound:
            names[node[1]] = None
        if node[0] == "over":
            stack += [(node[5], (*bound, node[2])), (node[4], bound), (node[3], bound)]
        else:
            stack += [(child, bound) for child in reversed(children(node))]
    return list(names)


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """Return `node` with `values` in place of its free names."""
    if node[0] == "sym":
        return values.get(node[1], node)
    if node[0] == "over":
        inner = {name: value for name, value in values.items() if name != node[2]}
        limits = (substituted(limit, values) for limit in node[3:5])
        return (*node[:3], *limits, substituted(node[5], inner))
    return tuple(substituted(part, values) if type(part) is tuple else part for part in node)


def size_node(size: str | int) -> Node:
    return ("sym", size) if isinstance(size, str) else ("num", str(size))


def minus(left: Node, right: Node) -> Node:
    return ("add", left, ("neg", right))


def call(name: str, *arguments: Node) -> Node:
    return ("call", name, *arguments)
