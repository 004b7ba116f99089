"""A headline neither drops its story's "not" nor adds one."""

from .lexicon import FUNCTION_WORDS, lemma
from .passage import CLAUSE_END, Passage

NEGATORS = frozenset(
    """not no never neither nor unlikely unable deny denies denied denying refuse refuses refused fail fails failed
    rules ruled""".split()
)
_ALSO_NEGATIVE = NEGATORS | frozenset(
    """without none nothing little non reject rejects rejected oppose opposes opposed against unchanged halt halts halted
    omit omits omitted suspend suspends suspended cancel cancels cancelled canceled ends terminates terminated drops
    withdraws withdrew withdrawn doubt doubts doubtful dismiss dismisses dismissed decline declines declined failure
    refusal denial untrue false unfounded unaware miss misses missed stop stops stopped ban bans banned bars barred
    blocks blocked delay delays delayed postpones postponed lacks lack scraps scrapped abandons abandoned""".split()
)
_ENDS_SCOPE = frozenset(
    [CLAUSE_END, "but", "because", "although", "though", "while", "despite", "and", "said", "after", "until", "unless"]
)


def reversed_negation(headline: Passage, story: Passage) -> str | None:
    if NEGATORS.isdisjoint(headline.vocabulary) and NEGATORS.isdisjoint(story.vocabulary):
        return None
    denied, affirmed = _split_by_scope(story.words)
    stated_denied, stated_affirmed = _split_by_scope(headline.words)
    if any(is_negator(headline.words, index) for index in range(len(headline.words))):
        if _ALSO_NEGATIVE.isdisjoint(story.vocabulary):
            return min(NEGATORS & headline.vocabulary)
        # What the headline denies, the story only affirms.
        told = [word for word in stated_denied if word in denied or word in affirmed]
        if (
            told
            and not any(word in denied for word in told)
            and (_ALSO_NEGATIVE - NEGATORS).isdisjoint(story.vocabulary)
        ):
            return told[0]
        return None
    if _ALSO_NEGATIVE.isdisjoint(headline.vocabulary):
        return next((word for word in stated_affirmed if word in denied and word not in affirmed), None)
    return None


def is_negator(words: list[str], index: int) -> bool:
    word = words[index]
    if word not in NEGATORS:
        return False
    following = words[index + 1] if index + 1 < len(words) else ""
    if word in ("rules", "ruled"):
        return following == "out"
    if word.startswith("fail"):
        return following == "to"
    return following not in ("only", "later", "more", "less", "disclosed", "exceed") and not following.isdigit()


def _split_by_scope(words: list[str]) -> tuple[dict[str, None], dict[str, None]]:
    """The base forms of the words that follow a negator in their clause, and of all the others, in order."""
    denied: dict[str, None] = {}
    affirmed: dict[str, None] = {}
    target = affirmed
    for index, word in enumerate(words):
        if word in _ENDS_SCOPE:
            target = affirmed
        elif word in NEGATORS and is_negator(words, index):
            target = denied
        elif word not in FUNCTION_WORDS:
            target[lemma(word)] = None
    return denied, affirmed
