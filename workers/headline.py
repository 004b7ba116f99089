"""Chooses a record's headline: the model's best that passes the fact check, else the wire's own, else the lead's."""

import re
from collections.abc import Iterator, Sequence

from schemas.records import HeadlineOrigin, Request
from stream.text.facts.amounts import with_story_amounts
from stream.text.facts.check import first_fault
from stream.text.facts.clauses import cut_to_headline, leading_clauses
from stream.text.facts.form import AIMED_LENGTH
from stream.text.facts.lexicon import FUNCTION_WORDS, lemma
from stream.text.facts.passage import Passage
from stream.text.tickers import without_codes

_FINAL_STOP = re.compile(r"(?<!\b[A-Za-z])\.$")
_LOWER_CASE_START = re.compile(r"[a-z]+[ ']")  # But not "eBay" or "u.s.".
_PADDING = re.compile(
    r"\b(?:the|^The) (?=\w)|(?<=\w),? (?:Inc|Corp|Ltd|Plc|PLC|(?<!and )(?<!& )Co)\b(?![-'])\.?"
    r"|\b(?:an?|^An?(?= [a-z])) (?=\w)(?!(?i:and|few|little|lot|share|year|month|week|day|hour|barrel|tonne|ton"
    r"|pound|lb|bushel|ounce|gallon|kilo|half|third|quarter|fifth|tenth|dozen|hundred|thousand"
    r"|[mb]illion|point|percentage)\b)"
)
_SAID_IT = re.compile(r" said (?:today )?(?:that )?it(?= (?:has|had|will|is|was|[a-z]+ed)\b)")
_LONGEST_LEAD = 1000

# Chosen on the validation split of the headline corpus.
_WORD_DECAY = 0.9
_USUAL_WORDS = 7
_ENOUGH_FOCUS = 0.11


def best_headline(candidates: Sequence[str], text_read: str, has_house_style: bool = False) -> tuple[str | None, bool]:
    """The best that passes, and whether it is good enough to look no further. `candidates` come likeliest first."""
    story = Passage(text_read)
    weights = _lead_weights(story)
    best, best_focus = None, -1.0
    for rank, candidate in enumerate(candidates):
        versions = _restated([candidate] if has_house_style else _tidied(candidate), story)
        headline = next((version for version in versions if not first_fault(version, story)), None)
        if headline and has_house_style:  # It knows better than we do what belongs in a headline.
            return headline.text, True
        if headline and (focus := _focus(headline, weights)) > best_focus:
            best, best_focus = headline.text, focus
            if rank == 0 and focus >= _ENOUGH_FOCUS:
                break
    return best, best_focus >= _ENOUGH_FOCUS


def fallback_headline(request: Request) -> tuple[str | None, HeadlineOrigin | None]:
    story = request.story
    if request.shape == "withdrawn":
        return None, None
    if story.headline:
        return cut_to_headline(story.headline), "wire"
    is_long = request.extractor in ("results", "pointer")  # Such a document opens with a greeting.
    lead = story.body[slice(*request.sentences[request.extract[0] if is_long else 0])]
    plain = without_codes(lead[:_LONGEST_LEAD])
    if request.shape == "prose":
        plain = _tidy(_SAID_IT.sub("", plain, 1))
    return cut_to_headline(plain or lead), "lead"


def _tidy(sentence: str) -> str:
    """In a headline's style: no final stop, articles or company forms."""
    text = _PADDING.sub("", _FINAL_STOP.sub("", sentence))
    return text[0].upper() + text[1:] if _LOWER_CASE_START.match(text) else text


def _tidied(candidate: str) -> list[str]:
    candidate = _tidy(candidate)
    return [*leading_clauses(candidate), candidate] if len(candidate) > AIMED_LENGTH else [candidate]


def _restated(texts: list[str], story: Passage) -> Iterator[Passage]:
    for text in texts:
        headline = Passage(text)
        yield headline
        if (restated := with_story_amounts(headline, story)) != text:
            yield Passage(restated)


def _lead_weights(story: Passage) -> dict[str, float]:
    """News comes first: each word of a story counts for less than the one before."""
    weights: dict[str, float] = {}
    weight = 1.0
    for word in story.bare_words:
        if word not in FUNCTION_WORDS:
            weights.setdefault(lemma(word), weight)
            weight *= _WORD_DECAY
    return weights


def _focus(headline: Passage, weights: dict[str, float]) -> float:
    words = headline.bare_words
    return sum(weights.get(base, 0) for base in sorted(set(map(lemma, words)))) / (len(words) + _USUAL_WORDS)
