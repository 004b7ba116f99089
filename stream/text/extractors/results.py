"""For a report or a call, whose first sentences are a greeting: picks those that carry the results.

The weights were set on the training and validation splits of ECTSum.
"""

import math
import re
from collections import Counter

from ..facts.lexicon import FUNCTION_WORDS
from ..sentences import Span

_SHORTEST_CALL, _SHORTEST_REPORT = 2000, 12_000  # In characters.
_SIGNS_OF_AMOUNTS, _FEWEST_AMOUNTS = (*"$£€¥%", "illion", "per cent", "percent"), 8
_SAMPLE = 12_000
_FEWEST_WORDS, _SHARE_OF_WORDS = 40, 0.016
_MOST_SHARED = 0.6

_WORD = re.compile(r"[a-z]{2,}|\d[\d.,]*\d")
AMOUNT = re.compile(
    r"[$£€¥] ?\d(?:[.,]?\d)*+(?: ?(?:m|bn|million|billion)\b)?"
    r"|(?<![\d.,])\d[\d.,]*+ ?(?:%|p\b|pence|cents|per ?cent|m\b|[mb]illion)"
)
_CUES = [
    (weight, frozenset(words.split()))
    for weight, words in [
        (2.0, "eps earnings ffo"),
        (1.5, "share"),
        (1.0, "revenue revenues sales turnover"),
        (0.7, "profit income loss"),
        (1.0, "adjusted underlying gaap"),
        (2.0, "guidance outlook range expect expects raising"),
        (0.5, "quarter year"),
        (0.7, "diluted reported consolidated total group net"),
        (0.5, "dividend dividends record"),
        (-1.5, "segment division unit expense expenses tax interest basis primarily approximately debt"),
        (-4.0, "slide slides page note auditor auditors remuneration ifrs ias accordance reconciliation webcast"),
    ]
]


def is_long_document(body: str) -> bool:
    """Not news, however long: news tells what others said, and a company speaks as "we"."""
    if len(body) < _SHORTEST_CALL:
        return False
    sample = body[:_SAMPLE]
    tells = sum(map(sample.count, (" said", " says", " told ")))
    speaks = sum(map(sample.count, (" we ", "We ", " our ", "Our ", " we'", " we’")))
    if tells * 2000 > len(sample) and speaks < 4 * tells:
        return False
    has_results = sum(map(body.count, _SIGNS_OF_AMOUNTS)) >= _FEWEST_AMOUNTS
    return has_results and (len(body) >= _SHORTEST_REPORT or speaks * 400 > len(sample))


def salience(text: str, sentences: list[Span]) -> list[float]:
    return _scores([text[start:end].lower() for start, end in sentences])


def results(text: str, sentences: list[Span], most_words: int) -> list[int]:
    """The best first, and then in order, at a length in proportion to the document's.

    Only a lone sentence may pass `most_words`.
    """
    lower = [text[start:end].lower() for start, end in sentences]
    lengths, scores = [sentence.count(" ") + 1 for sentence in lower], _scores(lower)
    enough = min(most_words, max(_FEWEST_WORDS, _SHARE_OF_WORDS * sum(lengths)))
    ranked = sorted(range(len(lower)), key=lambda index: -scores[index])
    chosen: dict[int, set[str]] = {}
    amounts, words = set[str](), 0
    for index in ranked[: 5 * math.ceil(enough)]:
        if words >= enough or (chosen and scores[index] <= 0):
            break
        own, own_amounts = set(_WORD.findall(lower[index])) - FUNCTION_WORDS, set(AMOUNT.findall(lower[index]))
        repeats = bool(own_amounts) and own_amounts <= amounts
        repeats = repeats or any(len(own & other) > _MOST_SHARED * len(own | other) for other in chosen.values())
        if not repeats and words + lengths[index] <= most_words:
            chosen[index], words = own, words + lengths[index]
            amounts |= own_amounts
    picked = list(chosen) or ranked[:1]
    return picked[:1] + sorted(picked[1:])


def _scores(sentences: list[str]) -> list[float]:
    bags = [set(_WORD.findall(sentence)) - FUNCTION_WORDS for sentence in sentences]
    spread = Counter(word for bag in bags for word in bag)
    scores = []
    for place, (sentence, bag) in enumerate(zip(sentences, bags, strict=True)):
        amounts, words = AMOUNT.findall(sentence), sentence.count(" ") + 1
        score = sum(weight for weight, cues in _CUES if not cues.isdisjoint(bag))
        score += 3 * bool(amounts) + 1.5 * any(not amount.endswith(("%", "cent")) for amount in amounts)
        score += sum(math.log(spread[word]) for word in bag) / (len(bag) + 4) / math.log(len(sentences) + 1)
        score -= 2 * place / len(sentences) + 0.04 * max(0, words - 20) + 0.3 * max(0, 8 - words)
        scores.append(score - 6 * (len(amounts) * 3 > words + 6))  # A table's rows that have run together.
    return scores
