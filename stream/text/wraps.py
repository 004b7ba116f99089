"""Turns plain text into paragraphs: joins hard wraps, and keeps bullets and a table's rows and cells apart."""

import re

from .furniture import is_byline_or_date, is_sign_off, starts_with_dateline
from .paragraphs import BULLET, CELL_BREAK, STOPS, Paragraph
from .sentences import split_sentences

_WIDEST_WRAP = 100
_FULL_LINE = 50
_SHORT_LINE = 40
_NUMBER = r"[-+−($£€¥]{0,3}\.?\d"
_COLUMNS = re.compile(rf"(?<=[^\s.,])(?:   |\t)\s*+{_NUMBER}|[\d%]  {_NUMBER}|\|[^|]*+\|")
_GAP = re.compile(r"\s{2,}+|\t")
_UNFINISHED = re.compile(r"(?:[,&]|\b(?:the|an?|of|to|in|on|at|by|for|from|with|and|or|its|that|than))$")
_RUN_OF_WORDS = re.compile(r"(?:\b[a-z]{2,20} {1,2}){6}")
_BROKEN_WORD = re.compile(r"-(?<=\w-)\n *+(?=\w)(?!(?:and|or|to) )")  # But not "short- and long-term".


def plain_paragraphs(text: str) -> list[Paragraph]:
    lines = text.splitlines()
    width = _wrap_width(lines)
    paragraphs: list[Paragraph] = []
    open_lines: list[str] = []
    after_blank = False
    for line in lines:
        words = line.strip()
        if not words:
            after_blank = True
            continue
        is_row = ("  " in words or "\t" in words or "|" in words) and _is_row(words)
        if open_lines and (
            is_row
            or (after_blank and not _resumes(open_lines[-1].strip(), words))
            or not (line[0].islower() or _continues(open_lines, line, width, not paragraphs))
        ):
            paragraphs.append(_joined(open_lines))
            open_lines = []
        if is_row:
            row = words if "|" in words else _GAP.sub(CELL_BREAK, words)
            paragraphs.append(Paragraph(" ".join(row.split()), "row"))
        else:
            open_lines.append(line)
        after_blank = False
    if open_lines:
        paragraphs.append(_joined(open_lines))
    return paragraphs


def _is_row(line: str) -> bool:
    """Justified prose has gaps too, but more words."""
    if not _COLUMNS.search(line):
        return False
    return "|" in line or not (_RUN_OF_WORDS.search(line) or (line[0].islower() and line.endswith(STOPS)))


def _wrap_width(lines: list[str]) -> int:
    """0 for text that is not hard-wrapped. A long link or a wide table is no sign of that."""
    widest = max(map(len, lines), default=0)
    if widest > _WIDEST_WRAP and any(
        len(line) > _WIDEST_WRAP and line.count(" ") > 10 and "   " not in line.strip() for line in lines
    ):
        return 0
    return widest


def _resumes(before: str, words: str) -> bool:
    """A sentence goes on after a blank line where a page ended, or where every line is double-spaced."""
    return words.partition(" ")[0].islower() and before.count(" ") > 2 and (before[-1].isalpha() or before[-1] == ",")


def _continues(open_lines: list[str], line: str, width: int, is_first_paragraph: bool) -> bool:
    """For a line that does not begin in lower case."""
    if line[0].isspace():
        return _continues_indented(open_lines, line, width)
    above, words = open_lines[-1], line.rstrip()
    before = above.strip()
    stopped = before.endswith(STOPS)
    if stopped and is_sign_off(words):
        return False
    if not words[0].isalnum() and BULLET.match(words):
        return not stopped and _is_dash_in_a_sentence(open_lines, words)
    if not width:
        is_cut_short = len(before) < _WIDEST_WRAP and " said " in before and before[-1].isalpha()
        return is_cut_short or (len(before) >= _SHORT_LINE and _is_unfinished(before))
    if ("(" in words or "/" in words or " -" in words) and starts_with_dateline(words) and not _is_unfinished(before):
        return False
    if len(open_lines) == 1 and is_byline_or_date(before):
        return False
    if len(above) < _FULL_LINE and " vs " in before and " vs " in words and words[0].isupper():
        return False
    if len(above) >= min(_SHORT_LINE, 0.7 * width) or open_lines[0][0] in " (":
        is_advisory = open_lines[0][0] in "([" and before[-1] in ")]" and words[0].isupper()
        return not (is_advisory and (len(open_lines) == 1 or before[-2] == "."))
    if stopped:
        return not _ends_sentence(before, words)
    # A wire's first line is short once its dateline has been taken off.
    return (is_first_paragraph and len(open_lines) == 1 and not BULLET.match(before)) or _is_unfinished(before)


def _continues_indented(open_lines: list[str], line: str, width: int) -> bool:
    """An indent starts a paragraph, except under a bullet or in a block that is indented as a whole."""
    above = open_lines[-1]
    before, words = above.strip(), line.strip()
    if before.endswith(STOPS):
        if len(before) < _FULL_LINE or above[0] != " " or _indent(above) != _indent(line):
            return False
        return len(open_lines) > 1 or not _ends_sentence(before, words)
    if words[0].islower():
        return words != "reuter"
    if " vs " in before or words in ("Reuter", "REUTER") or BULLET.match(words):
        return False
    if _indent(line) == 1 and above[0] != " " and before[-1].isalpha() and not any(map(str.isdigit, words[-8:])):
        return not before.isupper()  # One stray space is no indent.
    if len(before) < _SHORT_LINE:
        return False
    hangs = _indent(above) == _indent(line) or bool(BULLET.match(open_lines[0].lstrip()))
    return _is_unfinished(before) or (width > 0 and hangs and len(before) >= _FULL_LINE and before[-1] != ":")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_dash_in_a_sentence(open_lines: list[str], words: str) -> bool:
    before = open_lines[-1].rstrip()
    if words[0] not in "-–—" or before[-1] in ":;" or BULLET.match(open_lines[0].lstrip()):
        return False
    return len(before) >= _FULL_LINE or words.lstrip("-–— ")[:1].islower()


def _is_unfinished(line: str) -> bool:
    return bool(_UNFINISHED.search(line, max(0, len(line) - 6)))


def _ends_sentence(before: str, words: str) -> bool:
    return any(end == len(before) for _, end in split_sentences(f"{before} {words}"))


def _joined(lines: list[str]) -> Paragraph:
    text = "\n".join(lines)
    if "-\n" in text:
        text = _BROKEN_WORD.sub("-", text)
    text = text.replace("\n", " ").strip()
    return Paragraph(" ".join(text.split()) if "  " in text or "\t" in text or not text.isascii() else text)
