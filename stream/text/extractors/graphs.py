"""The two extractors that rank a graph of sentences by PageRank.

Both depart from their papers on long documents, which they rank in even blocks, so that time grows in line with length.
"""

import itertools
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..sentences import Span

Matrix = NDArray[np.floating]

_WORD = re.compile(r"\w+")
_DAMPING = 0.85
_LEAST_COSINE = 0.1
_BLOCK_SENTENCES = 400
_BLOCK_WORDS = 8192


def textrank(text: str, sentences: list[Span], k: int) -> list[int]:
    """Mihalcea and Tarau, "TextRank: Bringing Order into Texts", 2004."""
    return _best(text, sentences, k, _shared_words)


def lexrank(text: str, sentences: list[Span], k: int) -> list[int]:
    """Erkan and Radev, "LexRank", 2004. A word's rarity comes from the document's sentences, not from a corpus."""
    return _best(text, sentences, k, _are_alike)


class _Bags:
    """Each word of each sentence, as a row and a column."""

    def __init__(self, sentences: list[list[str]]) -> None:
        numbers: dict[str, int] = {}
        self.columns = np.array([numbers.setdefault(word, len(numbers)) for words in sentences for word in words], int)
        self.lengths = np.array([len(words) for words in sentences])
        self.rows, self.vocabulary = np.repeat(np.arange(len(sentences)), self.lengths), len(numbers)

    def products(self, values: Matrix) -> Matrix:
        """For each pair of sentences. It takes the vocabulary in parts, so that a vast one costs no more memory."""
        count = len(self.lengths)
        products = np.zeros((count, count), np.float32)
        for first in range(0, self.vocabulary, _BLOCK_WORDS):
            is_whole = self.vocabulary <= _BLOCK_WORDS
            part = slice(None) if is_whole else self.columns // _BLOCK_WORDS == first // _BLOCK_WORDS
            vectors = np.zeros((count, min(_BLOCK_WORDS, self.vocabulary - first)), np.float32)
            vectors[self.rows[part], self.columns[part] - first] = values[part]
            products += vectors @ vectors.T
        return products


def _shared_words(bags: _Bags) -> Matrix:
    logs = np.log(np.maximum(bags.lengths, 2))  # Two one-word sentences would divide by zero.
    return np.asarray(bags.products(np.ones(len(bags.rows))) / (logs[:, None] + logs))


def _are_alike(bags: _Bags) -> Matrix:
    cells = bags.rows * bags.vocabulary + bags.columns
    _, firsts, cell_of, counts = np.unique(cells, return_index=True, return_inverse=True, return_counts=True)
    rarity = np.log(len(bags.lengths) / np.bincount(bags.columns[firsts]))
    products = bags.products(counts[cell_of] * rarity[bags.columns])
    norms = np.sqrt(products.diagonal())
    return np.asarray(products > _LEAST_COSINE * norms[:, None] * norms, float)


def _best(text: str, sentences: list[Span], k: int, edges_of: Callable[[_Bags], Matrix]) -> list[int]:
    if len(sentences) <= k:
        return list(range(len(sentences)))
    words = [_WORD.findall(text[start:end].lower()) for start, end in sentences]
    blocks = -(-len(words) // _BLOCK_SENTENCES)
    borders = itertools.pairwise(len(words) * block // blocks for block in range(blocks + 1))
    scores = np.concatenate([_pagerank(edges_of(_Bags(words[first:last]))) for first, last in borders])
    best = np.argsort(-scores.round(9), kind="stable")[:k]  # A tie goes to the earlier sentence.
    return sorted(best.tolist())


def _pagerank(weights: Matrix) -> Matrix:
    """Its fixed point, solved for directly."""
    np.fill_diagonal(weights, 0)
    shares = weights / np.maximum(weights.sum(0), 1e-12)
    return np.linalg.solve(np.eye(len(weights)) - _DAMPING * shares, np.full(len(weights), 1 - _DAMPING))
