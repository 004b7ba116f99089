"""Picks the sentences that make the summary. Each extractor returns their indexes in the story's order."""

import itertools
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .sentences import Span

Extractor = Callable[[str, list[Span], int], list[int]]

_WORD = re.compile(r"\w+")
_DAMPING = 0.85
_BLOCK_SENTENCES = 400
_BLOCK_WORDS = 8192


def lead(text: str, sentences: list[Span], k: int) -> list[int]:
    return list(range(min(k, len(sentences))))


def textrank(text: str, sentences: list[Span], k: int) -> list[int]:
    """Mihalcea and Tarau, "TextRank: Bringing Order into Texts", 2004.

    It departs from the paper on long documents, which it ranks in even blocks so that time grows in line with length.
    """
    if len(sentences) <= k:
        return lead(text, sentences, k)
    words = [_WORD.findall(text[start:end].lower()) for start, end in sentences]
    blocks = -(-len(words) // _BLOCK_SENTENCES)
    edges = [len(words) * block // blocks for block in range(blocks + 1)]
    scores = np.concatenate([_scores(words[first:last]) for first, last in itertools.pairwise(edges)])
    best = np.argsort(-scores.round(9), kind="stable")[:k]  # A tie goes to the earlier sentence.
    return sorted(best.tolist())


def _scores(sentences: list[list[str]]) -> NDArray[np.float64]:
    columns: dict[str, int] = {}
    word_columns = [columns.setdefault(word, len(columns)) for words in sentences for word in words]
    lengths = np.array([len(words) for words in sentences])
    shared = _shared_words(np.repeat(np.arange(len(sentences)), lengths), np.array(word_columns, int), len(sentences))
    logs = np.log(np.maximum(lengths, 2))  # Two one-word sentences would divide by zero.
    weights = shared / (logs[:, None] + logs)
    np.fill_diagonal(weights, 0)
    shares = weights / np.maximum(weights.sum(0), 1e-12)
    # PageRank's fixed point, solved for directly.
    return np.linalg.solve(np.eye(len(sentences)) - _DAMPING * shares, np.full(len(sentences), 1 - _DAMPING))


def _shared_words(rows: NDArray[np.int64], columns: NDArray[np.int64], sentences: int) -> NDArray[np.float32]:
    """For each pair of sentences. It takes the vocabulary a part at a time, so that a vast one costs no more memory."""
    shared = np.zeros((sentences, sentences), np.float32)
    vocabulary = int(columns.max(initial=0)) + 1
    for first in range(0, vocabulary, _BLOCK_WORDS):
        part = slice(None) if vocabulary <= _BLOCK_WORDS else columns // _BLOCK_WORDS == first // _BLOCK_WORDS
        contains = np.zeros((sentences, min(_BLOCK_WORDS, vocabulary - first)), np.float32)
        contains[rows[part], columns[part] - first] = 1
        shared += contains @ contains.T
    return shared


EXTRACTORS: dict[str, Extractor] = {"lead": lead, "textrank": textrank}
