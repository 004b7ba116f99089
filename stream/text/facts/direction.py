"""A headline points the way that its story does: rises and falls, profit and loss, approves and rejects."""

from .lexicon import FUNCTION_WORDS, lemma
from .passage import CLAUSE_END, Passage

# Each axis has the words for its two ends.
_AXES = {
    "move": (
        """rise rises rose risen rising up raise raises raised raising increase increases increased
        increasing gain gains gained climb climbs climbed jump jumps jumped surge surges surged surging soar
        soars soared boost boosts boosted boosting hike hikes hiked higher grow grows grew grown growing
        growth upgrade upgrades upgraded rally rallies rallied rebound rebounds rebounded widen widens
        widened widening improve improves improved improvement improving stronger strengthen strengthens
        strengthened double doubles doubled triple triples tripled upward upwards ups upped""",
        """fall falls fell fallen falling down lower lowers lowered lowering cut cuts cutting drop drops
        dropped dropping decline declines declined declining decrease decreases decreased reduce reduces
        reduced reducing reduction reductions slump slumps slumped plunge plunges plunged tumble tumbles
        tumbled slip slips slipped slide slides slid sink sinks sank dip dips dipped downgrade
        downgrades downgraded narrow narrows narrowed narrowing slash slashes slashed trim trims trimmed
        shrink shrinks shrank weaker weaken weakens weakened halve halves halved downward downwards
        worsen worsens worsened""",
    ),
    "result": ("profit profits profitable profitability", "loss losses unprofitable"),
    "balance": ("surplus surpluses", "deficit deficits"),
    "verdict": (
        "approve approves approved approval accept accepts accepted backs backed",
        "reject rejects rejected rejection vetoes vetoed oppose opposes opposed",
    ),
    "contest": ("win wins won beat beats", "lose loses lost miss misses missed"),
    "trade": ("export exports exported", "import imports imported"),
    "operation": (
        "resume resumes resumed reopen reopens reopened restart restarts restarted",
        "halt halts halted suspend suspends suspended shut shuts",
    ),
    "deal": (
        "buy buys buying bought acquire acquires acquired acquiring acquisition purchase purchases purchased",
        "sell sells selling sold sale divest divests divested",
    ),
    "strength": ("strong strength", "weak weakness"),
    "door": ("open opens opened opening", "close closes closed closing closure"),
    "bound": ("above", "below"),
}
_POLES = {word: (axis, end) for axis, ends in _AXES.items() for end, words in enumerate(ends) for word in words.split()}
# These bear a headline out, but mean too many things to be held against one.
_HINTS = {
    ("move", 0): """expand expands expanded expansion expanding add adds added adding additional more
    above high highest record lift lifts lifted advance advances advanced better strong strongly exceed
    exceeded recovery recovered stimulate bolster extend extended firmer firmed largest spur""",
    ("move", 1): """less below low lowest ease eases eased easing curb curbs slow slowed slowdown weak weakness off
        eliminate eliminated layoff layoffs lay laid fewer shortfall worse cutback cutbacks depressed lost shed""",
    ("result", 0): "earnings income net earned earn gain gains",
    ("result", 1): "lost lose losing charge writedown writeoff deficit",
    ("verdict", 0): """agree agreed agrees authorized authorised cleared passed voted granted endorsed
    ratified adopted declared support supports supported""",
    ("verdict", 1): "not no refused denied dismissed declined inadequate against turned blocked",
    ("contest", 0): "received awarded got gets granted selected chosen exceeded victory",
    ("contest", 1): "loss losses defeat defeated failed losing",
    ("deal", 0): """takeover merger merge merged stake tender bid offer offered order ordered orders repurchase
        repurchased buyback buyout buyer buyers sell sold sale selling take took""",
    ("deal", 1): """offering offer offered issue issued issuing issuance raising placed placement
    auction sales dispose disposal spin seller sellers buy buys bought acquire acquired purchase
    purchased acquisition""",
    ("strength", 0): "exceed record higher good solid improved growth increase rise rose robust better stronger",
    ("strength", 1): "lower poor decline fall fell sluggish weaker worse down slow",
}
_HINT_WORDS = {pole: frozenset(words.split()) for pole, words in _HINTS.items()}
_NEEDS_EVIDENCE = ("move", "result", "balance", "verdict", "contest", "deal", "strength")
_PARTICLE_AFTER = frozenset(
    """set sets setting step steps stepped stepping take takes took draw draws drew drawn shut shuts
    close closes turn turns turned make makes made give gives gave team teams sign signs pick picks back
    backs wind winds break breaks start starts write writes wrote open opens lay pay pays hold holds
    held shore tie ties line lines wrap wraps""".split()
)
_STRONG_CLAIMS = {
    word: stems.split()
    for words, stems in {
        "double doubles doubled": "doubl twice",
        "triple triples tripled": "tripl trebl",
        "halve halves halved": "halv half",
        "record": "record all-time ever",
        "quarterly": "quarter qtr qtly",
        "monthly": "month",
        "weekly": "week",
        "low lows lowest": "low",
        "highs highest": "high record peak",
    }.items()
    for word in words.split()
}
_REACH = 6

Pole = tuple[str, int]


def reversed_direction(headline: Passage, story: Passage) -> str | None:
    for claim in sorted(_STRONG_CLAIMS.keys() & headline.vocabulary):
        if not any(stem in story.text.lower() for stem in _STRONG_CLAIMS[claim]):
            return claim
    if _POLES.keys().isdisjoint(headline.vocabulary):
        return None
    told = _poles(story.words)
    for index, (axis, end) in _poles(headline.words):
        word = headline.words[index]
        places = [(place, pole[1]) for place, pole in told if pole[0] == axis]
        ends = {other for _, other in places}
        if not ends:
            if axis in _NEEDS_EVIDENCE and not _is_hinted(story, (axis, end)):
                return word
        elif axis == "deal":
            is_passive = "by" in headline.words[index:] or headline.words[index - 1] in ("be", "for", "is")
            if index and not is_passive and _side_of_deal(headline.words[0], story.words, places) not in (None, end):
                return word
        elif end not in ends or (len(ends) == 2 and _nearest_end(headline, index, story, places) != end):
            return word
    return None


def _poles(words: list[str]) -> list[tuple[int, Pole]]:
    return [(index, _POLES[word]) for index, word in enumerate(words) if word in _POLES and not _is_idiom(words, index)]


def _is_idiom(words: list[str], index: int) -> bool:
    """As in "sets up", "up to 5%" and "declined to comment"."""
    word, following = words[index], words[index + 1 : index + 3]
    if word in ("up", "down"):
        return (index > 0 and words[index - 1] in _PARTICLE_AFTER) or (word == "up" and following[:1] == ["to"])
    return word.startswith("declin") and following[:1] in (["to"], ["comment"]) and not following[-1][0].isdigit()


def _is_hinted(story: Passage, pole: Pole) -> bool:
    if pole[0] == "move":
        for new, old in zip(story.figures, story.figures[1:], strict=False):
            between = story.text[new.end : old.start].split()
            if (
                new.unit == old.unit
                and len(between) < 8
                and not {"from", "vs", "against", "compared"}.isdisjoint(between)
            ):
                return (new.value < old.value) == bool(pole[1])
    return not _HINT_WORDS.get(pole, frozenset()).isdisjoint(story.vocabulary)


def _side_of_deal(party: str, words: list[str], places: list[tuple[int, int]]) -> int | None:
    """One side's purchase is the other's sale, so what counts is which side the headline's subject is on."""
    place, end = places[0]
    party = next((word for word in words if word == party or (len(party) > 4 and word[:5] == party[:5])), party)
    if party not in words:
        return None
    if words[place + 1 : place + 2] == ["by"]:  # "Acme's plant was bought by Borel"
        return end if party in words[place + 2 : place + 8] else 1 - end if words.index(party) < place else None
    marker = "to" if end else "from"
    last = len(words) - 1 - words[::-1].index(party)
    if place < last < place + 16 and marker in words[max(place + 1, last - 4) : last]:
        return 1 - end
    if end == 0 and place < last < place + 8 and words[last - 1] in (words[place], "of", "in"):
        return 1  # It is what is bought.
    return end if words.index(party) < place and len({end for _, end in places}) == 1 else None


def _nearest_end(headline: Passage, index: int, story: Passage, places: list[tuple[int, int]]) -> int:
    """The story points both ways: goes by the place whose neighbours are most like the headline word's."""
    wanted = _neighbours(headline.words, index)
    word = lemma(headline.words[index])

    def likeness(place: int) -> float:
        near = _neighbours(story.words, place)
        return sum(weight * near.get(other, 0) for other, weight in wanted.items()) + 0.01 * (
            lemma(story.words[place]) == word
        )

    return max(places, key=lambda entry: likeness(entry[0]))[1]


def _neighbours(words: list[str], index: int) -> dict[str, float]:
    weights: dict[str, float] = {}
    for step in (-1, 1):
        weight, place = 1.0, index + step
        while 0 <= place < len(words) and abs(place - index) <= 2 * _REACH:
            word = words[place]
            if word == CLAUSE_END or word in ("but", "while", "and", "as", "after", "against", "compared", "vs"):
                weight *= 0.3
            elif word not in FUNCTION_WORDS:
                weights[lemma(word)] = max(weight, weights.get(lemma(word), 0))
                weight *= 0.7
            place += step
    return weights
