"""Tells identical texts and near-copies from hashes alone."""

import hashlib
import zlib
from array import array
from collections.abc import Sequence

from schemas.records import Enriched

_SKETCH_WORDS = 32
_NEAR = 0.8
_SHORT_WORD = 4
_LAST = 1 << 31


def digest_of(record: Enriched) -> str:
    return hashlib.sha256(f"{record.wire_headline or ''}\0{record.body or ''}".encode()).hexdigest()[:32]


def sketch_of(tokens: list[str]) -> "array[int]":
    """The lowest hashes of its words: a bottom-k sketch (Cohen and Kaplan, 2007).

    Short words sort last, or "the" and "said" could head every sketch.
    """
    words = set(tokens)
    hashes = [zlib.crc32(word.encode()) >> 1 for word in words if len(word) > _SHORT_WORD]
    if len(hashes) < _SKETCH_WORDS:
        hashes += [zlib.crc32(word.encode()) | _LAST for word in words if len(word) <= _SHORT_WORD and word.isalnum()]
    return array("I", sorted(hashes)[:_SKETCH_WORDS])


def are_near(one: set[int], other: Sequence[int]) -> bool:
    """They differ by one word, or four fifths of each sketch is in the other."""
    shared, size = len(one.intersection(other)), max(len(one), len(other))
    return shared >= _NEAR * size or shared >= max(2, size - 1)
