"""A headline neither drops its story's "not" nor adds one, and does not turn a "may" into a fact."""

from collections.abc import Callable

from .lexicon import FUNCTION_WORDS, lemma
from .passage import CLAUSE_END, Passage

NEGATORS = frozenset(
    """not no never neither nor unlikely unable deny denies denied denying refuse refuses refused fail fails failed
    rules ruled bars barred decline declines declined""".split()
)
_NEGATIVE_IN_SENSE = frozenset(
    """without none nothing little non reject rejects rejected oppose opposes opposed against unchanged halt halts
    halted omit omits omitted suspend suspends suspended cancel cancels cancelled canceled ends terminates
    terminated drops withdraws withdrew withdrawn doubt doubts doubtful dismiss dismisses dismissed decline declines
    declined failure refusal denial untrue false unfounded unaware miss misses missed stop stops stopped ban bans
    banned bars barred blocks blocked delay delays delayed postpones postponed lacks lack scraps scrapped abandons
    abandoned yet fail fails failed""".split()
)
_HEDGES = frozenset("may might could considering exploring weighing studying rumored rumoured whether if".split())
_HEDGED_IN_SENSE = _HEDGES | frozenset(
    """consider considers explore explores weigh weighs study studies mulls eyes talks talk seeks seek
    seen sees likely would can if rumor rumors rumour rumours proposes proposal proposed warns fears
    hopes wants expects expected possible possibility potential""".split()
)
_ENDS_SCOPE = frozenset(
    [CLAUSE_END, *"but because although though while despite and said after until unless whether".split()]
)


def reversed_negation(headline: Passage, story: Passage) -> str | None:
    if NEGATORS.isdisjoint(headline.vocabulary) and NEGATORS.isdisjoint(story.vocabulary):
        return None
    denied, affirmed = _split_by_scope(story.words, _is_negator)
    stated_denied, stated_affirmed = _split_by_scope(headline.words, _is_negator)
    if not any(_is_negator(headline.words, index) for index in range(len(headline.words))):
        if _NEGATIVE_IN_SENSE.isdisjoint(headline.vocabulary):
            return next((word for word in stated_affirmed if word in denied and word not in affirmed), None)
        return None
    if not _NEGATIVE_IN_SENSE.isdisjoint(story.vocabulary) and not any(
        word in affirmed for word in [*stated_denied][:1]
    ):
        return None  # "Will not pay" for "omitted".
    told = [word for word in stated_denied if word in denied or word in affirmed]
    if not denied or (told and not any(word in denied for word in told)):
        return min(NEGATORS & headline.vocabulary)
    return None


def dropped_hedge(headline: Passage, story: Passage) -> str | None:
    if _HEDGES.isdisjoint(story.vocabulary) or not _HEDGED_IN_SENSE.isdisjoint(headline.vocabulary):
        return None
    hedges = _HEDGES if " may " in story.text else _HEDGES - {"may"}  # With a capital, it is the month.
    hedged, certain = _split_by_scope(story.words, lambda words, index: words[index] in hedges)
    return next((word for word in map(lemma, headline.words) if word in hedged and word not in certain), None)


def _is_negator(words: list[str], index: int) -> bool:
    word = words[index]
    if word not in NEGATORS:
        return False
    following = words[index + 1] if index + 1 < len(words) else ""
    if word in ("rules", "ruled"):
        return following == "out"
    if word.startswith("declin"):
        return not {"comment", "say", "disclose"}.isdisjoint(words[index + 1 : index + 3])
    if word.startswith("fail"):
        return following == "to"
    return following not in ("only", "later", "more", "less", "disclosed") and not following.isdigit()


def _split_by_scope(
    words: list[str], opens: Callable[[list[str], int], bool]
) -> tuple[dict[str, None], dict[str, None]]:
    """The base forms of the words that follow an opening word in their clause, and of all the others, in order."""
    inside: dict[str, None] = {}
    outside: dict[str, None] = {}
    target = outside
    for index, word in enumerate(words):
        if (word in NEGATORS or word in _HEDGES) and opens(words, index):
            target = inside
        elif word in _ENDS_SCOPE:
            target = outside
        elif word not in FUNCTION_WORDS:
            target[lemma(word)] = None
    return inside, outside
