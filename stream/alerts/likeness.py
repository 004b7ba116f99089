"""Tells identical texts and near-copies from hashes alone."""

import hashlib
import string
import zlib
from array import array
from collections.abc import Sequence

from schemas.records import Enriched

_SKETCH_WORDS = 32
_NEAR = 0.8
_EVERYWHERE = frozenset(
    [*string.punctuation, *"\n“”", *"a an and as at by for from in is it its of on s said that the to was with".split()]
)


def digest_of(record: Enriched) -> str:
    return hashlib.sha256(f"{record.wire_headline or ''}\0{record.body or ''}".encode()).hexdigest()[:32]


def sketch_of(tokens: list[str]) -> "array[int]":
    """The lowest hashes of its words."""
    return array("I", sorted(map(zlib.crc32, map(str.encode, set(tokens) - _EVERYWHERE)))[:_SKETCH_WORDS])


def are_near(one: set[int], other: Sequence[int]) -> bool:
    """They differ by one word, or four fifths of each sketch is in the other."""
    shared, size = len(one.intersection(other)), max(len(one), len(other))
    return shared >= _NEAR * size or shared >= max(2, size - 1)
