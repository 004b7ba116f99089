"""Stage 2: each sentence of a summary is matched by ROUGE to one of its report."""

import json
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from stream.text.casing import restore_case
from stream.text.cleaning import clean_body
from stream.text.facts.rewrites import rewrite_fault
from stream.text.sentences import split_sentences
from workers.extractors.copier import MOST_WRITTEN
from workers.extractors.pointer import Candidates
from workers.extractors.words import split

from ..overlap import Grams, f1, grams_of, words_of
from .reports import Labelled, Labels, Report

_LEAST_SCORE = 0.25
_MOST_CUTS = 4
_NUMBER = re.compile(r"(?<!\w)(?!(?:19|20)\d\d\b)\d(?:[\d.,]*\d)?")
_SUBJECT = re.compile(r"^[^\d$]{1,60}?(?: -|-) ")
_CLAUSE = re.compile(r"[,;] | (?:versus|vs\.?|compared|and|or|including|excluding) ")
_BEFORE_A_DATE = r"(?:\b(?:for|in|of|from|through|by) )?(?:fiscal )?"


def label_reports(reports: Sequence[Report], file: Path) -> Labelled:
    if not file.exists():
        partial = file.with_suffix(".partial")
        partial.write_text(json.dumps([labels_of(report.candidates, report.references) for report in reports]))
        partial.rename(file)
    return [(report, Labels(*labels)) for report, labels in zip(reports, json.loads(file.read_text()), strict=True)]


def labels_of(candidates: Candidates, references: Sequence[str]) -> Labels:
    """Summary sentences that match the same one are joined, if each brings a figure of its own."""
    grams = [_grams(sentence) for sentence in candidates.sentences]
    matched = {one: [(*_best(_grams(line), grams), line) for line in _sentences(one)] for one in references}
    reference = max(matched, key=lambda one: statistics.fmean([score for score, *_ in matched[one]] or [0]))
    targets: dict[int, str | None] = {}
    for score, index, line in matched[reference]:
        if score >= _LEAST_SCORE:
            so_far, target = targets.setdefault(index, None), supported_part(line, candidates.source(index))
            if target and not so_far:
                targets[index] = target
            elif target and so_far and not set(_NUMBER.findall(target)) <= set(_NUMBER.findall(so_far)):
                targets[index] = supported_part(f"{so_far}; {target}", candidates.source(index)) or so_far
    return Labels(reference, list(targets.items()))


def supported_part(line: str, source: str) -> str | None:
    """Without the names, dates and closing clauses that its source lacks: a rewriter would learn to make them up."""
    text = _SUBJECT.sub("", line.upper().removesuffix("."))
    for _ in range(_MOST_CUTS):
        if not (text := " ".join(text.split()).strip(" ,;")) or len(split(text)) > MOST_WRITTEN:
            return None
        cased = restore_case(text, source)
        if not (fault := rewrite_fault(cased, source)):
            return cased
        if fault.kind not in ("figure", "name"):
            return None
        if fault.kind == "name" or not _NUMBER.search(fault.detail):
            text = re.sub(rf"(?i){_BEFORE_A_DATE}(?<!\S){re.escape(fault.detail)}(?![^\s,;])", "", text)
        else:
            place = text.find(fault.detail.upper())
            text = text[: max((clause.start() for clause in _CLAUSE.finditer(text.lower(), 0, place)), default=0)]
            if not _NUMBER.search(text):
                return None
    return None


def _sentences(summary: str) -> list[str]:
    """A summary is a list of lines, or text that may be wrapped as its report is."""
    lines = [line.strip() for line in summary.splitlines() if line.strip()]
    if not all(line.endswith(".") for line in lines):
        lines = [paragraph.text for paragraph in clean_body(summary)]
    return [line[start:end] for line in lines for start, end in split_sentences(line)]


def _grams(sentence: str) -> tuple[Grams, Grams, Grams]:
    words = words_of(sentence)
    return grams_of(words, 1), grams_of(words, 2), grams_of(_NUMBER.findall(sentence), 1)


def _best(wanted: Sequence[Grams], sentences: Sequence[Sequence[Grams]]) -> tuple[float, int]:
    """By the mean recall of words, pairs and figures. F1 breaks ties in favour of the shorter sentence."""

    def score(grams: Sequence[Grams]) -> float:
        recalls = [(want & own).total() / want.total() for want, own in zip(wanted, grams, strict=True) if want]
        return statistics.fmean(recalls or [0]) + f1(wanted[0], grams[0]) / 10

    return max(((score(grams), index) for index, grams in enumerate(sentences)), key=lambda pair: pair[0])
