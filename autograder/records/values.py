"""The one encoding of values: in records, and between the grader and student code.

`encode` turns a Python value into `Data`, which msgspec writes as JSON or MessagePack and reads
back with validation. `decode` never runs code, so it is safe on what a student's process sends.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import msgspec
import numpy as np

MAX_DEPTH = 50
_MAX_EMPTY_ROWS = 10_000
_PLAIN_KINDS = "biufc"
_TEXT_KIND = "U"
_MALFORMED = (ValueError, TypeError, KeyError, ArithmeticError, SyntaxError)


class _Tagged(msgspec.Struct, array_like=True, frozen=True, gc=False, tag_field="tag"):
    pass


class Items(_Tagged, frozen=True, tag="items"):
    """A container. A dict alternates keys and values."""

    type: Literal["list", "tuple", "set", "dict"]
    items: tuple[Data, ...]


class Array(_Tagged, frozen=True, tag="array"):
    """A numpy array, or with no shape a numpy scalar."""

    dtype: str
    shape: tuple[int, ...] | None
    content: bytes


class Spelled(_Tagged, frozen=True, tag="spelled"):
    """A value that JSON has no exact form for."""

    type: Literal["int", "float", "fraction", "complex", "rng"]
    text: str


class Source(_Tagged, frozen=True, tag="source"):
    """A function as public source: `name`, once `text` has run with `bindings` as its globals."""

    name: str
    text: str
    bindings: Items


class Symbolic(_Tagged, frozen=True, tag="symbolic"):
    """A sympy value among a problem's givens, as the tree that rebuilds it."""

    head: str
    args: tuple[Data, ...]


class Opaque(_Tagged, frozen=True, tag="opaque"):
    """Something that is not plain data. It equals no key."""

    type: str


Data = None | bool | int | float | str | Items | Array | Spelled | Source | Symbolic | Opaque
Hook = Callable[[Any], Any]


class MalformedValue(ValueError):
    """Data that no call of `encode` could have made."""


def encode(value: Any, foreign: Hook | None = None, depth: int = 0) -> Data:
    """Encode a value. `foreign` sees anything unusual first, and returns Data or None."""
    kind = type(value)
    if kind is np.ndarray and value.dtype.kind in _PLAIN_KINDS:
        return Array(value.dtype.str, value.shape, value.tobytes())
    if isinstance(value, np.generic) and value.dtype.kind in _PLAIN_KINDS:
        return Array(value.dtype.str, None, value.tobytes())
    if value is None or kind is bool:
        return value  # type: ignore[no-any-return]
    if isinstance(value, str):
        return str.encode(value, errors="replace").decode()
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**63 else Spelled("int", hex(value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else Spelled("float", repr(float(value)))
    if depth >= MAX_DEPTH:
        return Opaque("nesting that is too deep")
    for container in (list, tuple):
        if isinstance(value, container):
            items = tuple([encode(item, foreign, depth + 1) for item in value])
            return Items("list" if container is list else "tuple", items)
    if isinstance(value, set | frozenset):
        # Sorted, so that the bytes do not depend on the hash seed.
        members = sorted((encode(item, foreign, depth + 1) for item in value), key=repr)
        return Items("set", tuple(members))
    if isinstance(value, Mapping):
        flat = (encode(side, foreign, depth + 1) for pair in value.items() for side in pair)
        return Items("dict", tuple(flat))
    if foreign is not None and (data := foreign(value)) is not None:
        return data  # type: ignore[no-any-return]
    return _encode_unusual(value, foreign, depth + 1)


def _encode_unusual(value: Any, foreign: Hook | None, depth: int) -> Data:
    if isinstance(value, _Tagged):
        return value  # type: ignore[return-value]
    if isinstance(value, Decimal):
        return encode(Fraction(value) if value.is_finite() else float(value))
    if isinstance(value, numbers.Rational):
        return Spelled("fraction", f"{int(value.numerator):#x}/{int(value.denominator):#x}")
    if isinstance(value, complex):
        return Spelled("complex", repr(complex(value)))
    if isinstance(value, np.random.Generator):
        return Spelled("rng", msgspec.json.encode(value.bit_generator.state).decode())
    if isinstance(value, range):
        return encode(list(value), foreign, depth)
    if type(value).__module__.startswith("sympy."):
        # A student's sympy answer is read as the text that it prints.
        return encode(value.tolist() if hasattr(value, "tolist") else str(value), foreign, depth)
    if hasattr(type(value), "__array__"):
        array = np.asarray(value)
        return encode(array if array.dtype.kind in _PLAIN_KINDS else array.tolist(), foreign, depth)
    return Opaque("..." if value is Ellipsis else type(value).__name__[:80])


def text_array(value: Any) -> Array | None:
    """A hook for `encode` that keeps an array of text an array, where a result becomes a list."""
    if type(value) is np.ndarray and value.dtype.kind == _TEXT_KIND:
        return Array(value.dtype.str, value.shape, value.tobytes())
    return None


def pieces(data: Data) -> Iterator[Data]:
    """The data and all that it contains, outermost first. An array is one piece."""
    waiting = [data]
    for piece in waiting:
        yield piece
        if type(piece) is Items:
            waiting += piece.items


def decode(data: Data, foreign: Hook | None = None) -> Any:
    """Return a fresh value. Source, Symbolic and Opaque stay as they are, or go to `foreign`."""
    try:
        return _decode(data, foreign, _PLAIN_KINDS + _TEXT_KIND, 0)
    except _MALFORMED as error:
        raise MalformedValue(str(error)) from error


def decode_untrusted(data: Data) -> Any:
    """Decode what a student's process sent. Malformed data becomes a value that equals no key."""
    try:
        return _decode(data, None, _PLAIN_KINDS, 0)
    except _MALFORMED:
        return Opaque("unknown")


def _decode(data: Data, foreign: Hook | None, kinds: str, depth: int) -> Any:
    if type(data) is Array:
        dtype = np.dtype(data.dtype)
        if dtype.kind not in kinds:
            raise ValueError(f"an array of {data.dtype}")
        if not data.content and math.prod(filter(None, data.shape or ())) > _MAX_EMPTY_ROWS:
            raise ValueError("an empty array with a vast shape")
        flat = np.frombuffer(data.content, dtype)
        return flat.reshape(())[()] if data.shape is None else flat.reshape(data.shape).copy()
    if type(data) is Items:
        if depth > MAX_DEPTH:
            raise ValueError("nesting that is too deep")
        items = [_decode(item, foreign, kinds, depth + 1) for item in data.items]
        if data.type == "dict":
            return dict(zip(map(_hashable, items[::2]), items[1::2], strict=True))
        if data.type == "set":
            return set(map(_hashable, items))
        return items if data.type == "list" else tuple(items)
    if type(data) is Spelled:
        return _SPELLINGS[data.type](data.text)
    return foreign(data) if foreign is not None and isinstance(data, _Tagged) else data


def _hashable(item: Any) -> Any:
    return frozenset(item) if isinstance(item, set) else item


def _generator(text: str) -> np.random.Generator:
    bits = np.random.PCG64(0)
    bits.state = msgspec.json.decode(text)
    return np.random.Generator(bits)


def _fraction(text: str) -> Fraction:
    if len(text) > 10_000:  # Reducing a fraction takes quadratic time.
        raise ValueError("a fraction that is too long")
    return Fraction(*(int(side, 16) for side in text.split("/", 1)))


_SPELLINGS: dict[str, Callable[[str], Any]] = {
    "int": lambda text: int(text, 16),
    "float": float,
    "complex": complex,
    "fraction": _fraction,
    "rng": _generator,
}
