"""Tags stories with tickers, from the user's table of names and aliases."""

import csv
import functools
import io
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from .text.cleaning import clean_line
from .text.phrases import Phrase, Phrases, tokens_of
from .watched import BadLine, Watched

MOST_NAMES = 500_000

_MOST_LINES_ABOVE_HEADER = 30
_LONGEST_SYMBOL = 64
_LONGEST_NAME = 256
_LONGEST_ACRONYM = 4
_SYMBOL_COLUMN = re.compile(r"symbol|ticker|ric")
_NAME_COLUMN = re.compile(r"(?:company|security)?[ _]?name|company")
_ALIAS_COLUMN = re.compile(r"alias(?:es)?[ _]?\d*")


class Symbols:
    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        """Each is a symbol and one of its names."""
        self._meanings: defaultdict[Phrase, list[tuple[str, str]]] = defaultdict(list)
        for symbol, name in names:
            for spelling in {name, name.replace(", ", " ")}:
                tokens = tokens_of(spelling.removesuffix("."))
                self._meanings[_folded(tokens)].append((symbol, _case_to_keep(tokens)))
        self._phrases = Phrases(self._meanings)

    def find(self, text: str) -> list[str]:
        """With repeats. Of names that overlap, the first and longest counts: Acme Bank is not also Acme."""
        tokens, found, free = tokens_of(text), [], 0
        places = self._phrases.places(list(map(str.casefold, tokens)))
        for start, phrase in sorted(places, key=lambda place: (place[0], -len(place[1]))):
            written = "".join(tokens[start : start + len(phrase)])
            if start >= free and (symbols := [one for one, case in self._meanings[phrase] if _fits(written, case)]):
                found += symbols
                free = start + len(phrase)
        return found


@functools.cache
def watched_symbols(path: Path) -> Watched[Symbols]:
    return Watched(path, parse_symbols).in_background()


def parse_symbols(text: str) -> Symbols:
    return Symbols(_names(text))


def _folded(tokens: list[str]) -> Phrase:
    return tuple(map(str.casefold, tokens))


def _case_to_keep(tokens: list[str]) -> str:
    name = "".join(tokens)
    return "any" if name.lower() == name else "upper" if name.isupper() and len(name) <= _LONGEST_ACRONYM else "some"


def _fits(written: str, case: str) -> bool:
    """So that Target is not in "price target", nor ALL in "All of it"."""
    return case == "any" or (written.isupper() if case == "upper" else not written.islower())


def _names(text: str) -> Iterator[tuple[str, str]]:
    lines = io.StringIO(text)
    top, delimiter, header = _find_header(lines)
    rows, line, total = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), top + 1, 0
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != header:
                names = _row_names(header, cells, line)
                if (total := total + len(names)) > MOST_NAMES:
                    raise BadLine(line, f"the table has more than {MOST_NAMES:,} names and aliases")
                yield from names
            line = top + rows.line_num + 1
    except csv.Error:
        raise BadLine(line, "a quote in this row is never closed, or is not doubled in its cell") from None
    if not total:
        raise BadLine(top, "no symbol follows the header")


def _find_header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(lines, _MOST_LINES_ABOVE_HEADER + 1), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            roles = list(map(_role, header := [cell.strip().lower() for cell in cells]))
            if "symbol" in roles and ("name" in roles or "aliases" in roles):
                if roles.count("symbol") > 1:
                    raise BadLine(number, "two columns could be the symbol: rename the one that is not")
                return number, delimiter, header
    raise BadLine(1, "no header names the columns: start with symbol,name,aliases")


@functools.lru_cache(256)
def _role(column: str) -> str | None:
    patterns = {"symbol": _SYMBOL_COLUMN, "name": _NAME_COLUMN, "aliases": _ALIAS_COLUMN}
    return next((role for role, pattern in patterns.items() if pattern.fullmatch(column)), None)


def _row_names(header: list[str], cells: list[str], line: int) -> list[tuple[str, str]]:
    if any(cells[len(header) :]):
        raise BadLine(line, "the row has more cells than the header: put | between aliases, and quotes around commas")
    symbol, names = "", list[str]()
    for role, cell in zip(map(_role, header), cells, strict=False):
        if role == "symbol":
            symbol = cell
        elif role:
            names += re.split(r"[|;\n]", cell) if role == "aliases" else [cell]
    names = [name for name in map(clean_line, names) if name]
    if not 0 < len(symbol) <= _LONGEST_SYMBOL or not symbol.isprintable():
        raise BadLine(line, f"the row needs a symbol, of at most {_LONGEST_SYMBOL} characters on one line")
    if not names:
        raise BadLine(line, f"{symbol} has no name or alias")
    if not all(len(name) <= _LONGEST_NAME and any(map(str.isalnum, name)) for name in names):
        raise BadLine(line, f"a name of {symbol} has no letter or digit, or more than {_LONGEST_NAME} characters")
    return [(symbol, name) for name in names]
