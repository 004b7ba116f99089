"""Sentence splitters on financial prose: accuracy on 300 model-labelled boundaries, and speed.

A candidate is a stop, question or exclamation mark with more text after it in the same paragraph. It is hard if it
stands between two capitalised words, as in "Acme Corp. Chief" or "in the U.S. Europe". Half of the sample is drawn from
all candidates, and half from the hard ones.

`python -m benchmarks.sentences show` prints the sample with its labels. NLTK needs its trained `punkt` model under
`NLTK_DATA`, and spaCy's parser needs `en_core_web_sm`.
"""

import csv
import gzip
import itertools
import os
import pickle
import random
import re
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.data import DATA, json_lines

from .harness import in_own_process, seconds, show

LABELS = Path(__file__).with_name("sentence_labels.csv")
SEED = 1987
DRAWS = {"headlines": 100, "ectsum": 50}
"""From each corpus, once among all candidates and once among the hard ones."""

_CANDIDATE = re.compile(r"""(?<!\S)(\S*[.!?]["')\]]*)\s+(?=(\S+))""")
# A Reuters paragraph runs to the next indent. The transcripts have none, so five lines stand in for one.
_PARAGRAPH = {"headlines": re.compile(r"\S.*(?:\n\S.*)*"), "ectsum": re.compile(r".+(?:\n.+){0,4}")}


class Candidate(NamedTuple):
    corpus: str
    story: str
    offset: int
    """Where the next word starts in the story's text."""
    paragraph: str
    place: int
    """The same, in the paragraph."""
    hard: bool


def candidates(corpus, split):
    with gzip.open(DATA / corpus / f"{split}.jsonl.gz", "rt") as file:
        rows = json_lines(file.read())
    for row in rows:
        for found in _PARAGRAPH[corpus].finditer(row.get("body") or row["text"]):
            paragraph = " ".join(found[0].split())
            for stop, as_written in zip(_CANDIDATE.finditer(paragraph), _CANDIDATE.finditer(found[0]), strict=True):
                hard = all(word.lstrip("\"'(<")[:1].isupper() for word in stop.groups())
                yield Candidate(corpus, str(row["id"]), found.start() + as_written.end(), paragraph, stop.end(), hard)


def sample(split="test"):
    rng, drawn = random.Random(SEED), {"any": [], "hard": []}
    for corpus, count in DRAWS.items():
        pool = list(candidates(corpus, split))
        drawn["any"] += rng.sample(pool, count)
        taken = set(drawn["any"])
        drawn["hard"] += rng.sample([one for one in pool if one.hard and one not in taken], count)
    return drawn


def labels():
    with LABELS.open() as file:
        return {(row["corpus"], row["story"], int(row["offset"])): row["ends"] == "yes" for row in csv.DictReader(file)}


def wiredesk():
    from stream.text.sentences import split_sentences

    return lambda text: [text[start:end] for start, end in split_sentences(text)]


def blingfire():
    from blingfire import text_to_sentences

    return lambda text: text_to_sentences(text).split("\n")


def nltk_punkt():
    model = Path(os.environ["NLTK_DATA"]) / "tokenizers/punkt/PY3/english.pickle"
    return pickle.loads(model.read_bytes()).tokenize


def nupunkt():
    from nupunkt import sent_tokenize

    return sent_tokenize


def pysbd():
    from pysbd import Segmenter

    return Segmenter(language="en", clean=False).segment


def sentencex():
    from sentencex import segment

    return lambda text: list(segment("en", text))


def spacy_parser():
    import spacy

    pipeline = spacy.load("en_core_web_sm", enable=["tok2vec", "parser"])
    return lambda text: [sentence.text for sentence in pipeline(text).sents]


def spacy_rules():
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return lambda text: [sentence.text for sentence in pipeline(text).sents]


def syntok():
    from syntok.segmenter import analyze

    def split(text):
        starts = [sentence[0].offset for paragraph in analyze(text) for sentence in paragraph]
        return [text[start:end] for start, end in itertools.pairwise([0, *starts[1:], len(text)])]

    return split


SPLITTERS = (wiredesk, blingfire, nltk_punkt, nupunkt, pysbd, sentencex, spacy_parser, spacy_rules, syntok)


def splits_at(split, candidate):
    """Counts letters and digits only, so that it does not matter which side gets a space or a quotation mark."""
    ends = itertools.accumulate(sum(map(str.isalnum, sentence)) for sentence in split(candidate.paragraph))
    return sum(map(str.isalnum, candidate.paragraph[: candidate.place])) in ends


def measure(name):
    split, truth, drawn = globals()[name](), labels(), sample()
    everything = drawn["any"] + drawn["hard"]
    wrong = {one for one in everything if splits_at(split, one) != truth[one[:3]]}
    paragraphs = [one.paragraph for one in everything]
    elapsed = min(seconds(lambda: list(map(split, paragraphs))) for _ in range(2))
    return {
        "accuracy": 1 - len(wrong) / len(everything),
        **{f"wrong of {len(part)} {kind}": len(wrong.intersection(part)) for kind, part in drawn.items()},
        "false splits": sum(not truth[one[:3]] for one in wrong),
        "characters/s": sum(map(len, paragraphs)) / elapsed,
    }


if __name__ == "__main__":
    if sys.argv[1:] == ["show"]:
        truth = labels()
        for one in itertools.chain(*sample().values()):
            print(truth[one[:3]], one.paragraph[: one.place][-60:], "|", one.paragraph[one.place :][:50])
    else:
        for splitter in SPLITTERS:
            show(splitter.__name__, in_own_process("sentences", "measure", splitter.__name__))
