"""Takes the running headers, footers and page numbers out of text that came from a PDF."""

import itertools
import re
import statistics

from .paragraphs import STOPS

_FEWEST_PAGES = 4
_SHORTEST_PAGE = 800
_LONGEST_HEADER = 120
_NUMBERED = re.compile(
    r"(?:(?:[Pp]age )?(\d{1,3})(?: of \d+)?\b[ |–-]*)?(.*?)(?:[ |–-]*\b(?:[Pp]age )?(\d{1,3})(?: of \d+)?)?"
)


def without_page_furniture(text: str) -> str:
    """A header is a line that recurs a page apart, and either counts the pages or cuts into sentences.

    A table's "Total" recurs too, and does neither.
    """
    if len(text) < _FEWEST_PAGES * _SHORTEST_PAGE or text.count("\n") * 200 < len(text):
        return text
    lines = text.splitlines()
    filled = [number for number, line in enumerate(lines) if line and not line.isspace()]
    starts = list(itertools.accumulate((len(lines[number]) for number in filled), initial=0))
    recurring: dict[str, list[tuple[int, int | None]]] = {}
    for place, number in enumerate(filled):
        if len(line := " ".join(lines[number].split())) <= _LONGEST_HEADER:
            words, page = _split_number(line)
            recurring.setdefault(words, []).append((place, page))
    furniture = set[int]()
    for words, found in recurring.items():
        if words and len(found) >= _FEWEST_PAGES and not words.endswith("."):
            places = [place for place, _ in found]
            gap = statistics.median(starts[later] - starts[earlier] for earlier, later in itertools.pairwise(places))
            cuts = sum(_cuts_a_sentence(lines, filled, place) for place in places if words[0].isupper())
            if gap >= _SHORTEST_PAGE and (_count_up([page for _, page in found]) or cuts * 4 >= len(places)):
                furniture.update(places)
    numbers = [(place, page) for place, page in recurring.get("", []) if _stands_alone(lines, filled, place)]
    furniture.update(_page_numbers(numbers, starts))
    if not furniture:
        return text
    kept: list[str] = []
    for before, place in itertools.pairwise([-1, *(place for place in range(len(filled)) if place not in furniture)]):
        if place == before + 1 and kept:
            kept += lines[filled[before] + 1 : filled[place]]
        elif kept and kept[-1].rstrip().endswith(STOPS):  # Else the page ended in the middle of a sentence.
            kept.append("")
        kept.append(lines[filled[place]])
    return "\n".join(kept)


def _split_number(line: str) -> tuple[str, int | None]:
    if not (line[0].isdigit() or line[-1].isdigit() or line.startswith("Page ")):
        return line, None
    first, words, last = _NUMBERED.fullmatch(line).groups()  # type: ignore[union-attr]
    return words, int(page) if (page := first or last) else None


def _count_up(pages: list[int | None]) -> bool:
    steps = [later - earlier for earlier, later in itertools.pairwise(pages) if earlier and later]
    return sum(step in (1, 2) for step in steps) >= 0.75 * (len(pages) - 1)


def _cuts_a_sentence(lines: list[str], filled: list[int], place: int) -> bool:
    """It stands apart, and the next words go on in lower case."""
    number = filled[place]
    following = (lines[later].lstrip() for later in filled[place + 1 : place + 4])
    goes_on = next((line for line in following if not line.rstrip().isdigit()), "")[:1].islower()
    return goes_on and number > 0 and not lines[number - 1].strip()


def _stands_alone(lines: list[str], filled: list[int], place: int) -> bool:
    """A table's cell may have a line to itself too, but then the next cell is beside it."""
    beside = (lines[number] for number in filled[max(0, place - 1) : place + 2] if number != filled[place])
    return not lines[filled[place] - 1].strip() and all(any(map(str.isalpha, line)) for line in beside)


def _page_numbers(found: list[tuple[int, int | None]], starts: list[int]) -> list[int]:
    """Of the lines that are only a number, those that count up a page at a time, if most of them do."""
    counting = set[int]()
    for (earlier, page), (later, next_page) in itertools.pairwise(found):
        if page and next_page and 0 < next_page - page <= 2 and starts[later] - starts[earlier] >= _SHORTEST_PAGE // 4:
            counting |= {earlier, later}
    return list(counting) if len(counting) >= max(_FEWEST_PAGES, 0.75 * len(found)) else []
