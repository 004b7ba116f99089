"""Sentence splitting and TextRank: wiredesk beside sumy and pytextrank, from a story's body to its three sentences.

pytextrank needs spaCy's en_core_web_sm to be importable. `python -m benchmarks.text growth` instead times the agent's
whole step on long and awkward input at growing sizes.
"""

import sys
import tracemalloc

from tests.support.data import headline_corpus

from .harness import in_own_process, rouge1, seconds, show


def measure(summarise, stories):
    rows, summaries = headline_corpus("test")[::8], []
    rows = rows[:stories]
    summarise(rows[0]["body"])
    elapsed = seconds(lambda: summaries.extend(summarise(row["body"]) for row in rows))
    return {
        "stories/s": len(rows) / elapsed,
        "ROUGE-1 against the headline": rouge1([row["headline"] for row in rows], summaries),
    }


def wiredesk(stories):
    from stream.text.cleaning import clean_body, text_of
    from stream.text.extractors import textrank
    from stream.text.narrative import narrative_of

    def summarise(body):
        paragraphs = clean_body(body)
        text = text_of(paragraphs)
        sentences = narrative_of(paragraphs, text).sentences
        return " ".join(text[slice(*sentences[index])] for index in textrank(text, sentences, 3))

    return measure(summarise, stories)


def sumy(stories):
    from sumy.summarizers.text_rank import TextRankSummarizer

    from .sumy_parser import parse

    summarizer = TextRankSummarizer()
    return measure(lambda body: " ".join(map(str, summarizer(parse(body), 3))), stories)


def pytextrank(stories):
    import pytextrank  # noqa: F401
    import spacy

    pipeline = spacy.load("en_core_web_sm")
    pipeline.add_pipe("textrank")
    return measure(
        lambda body: " ".join(map(str, pipeline(" ".join(body.split()))._.textrank.summary(limit_sentences=3))), stories
    )


def _prepare(extractor):
    from schemas.records import Position
    from schemas.settings import Settings
    from schemas.story import Story
    from stream.prepare import prepare

    settings, position = Settings(extractor=extractor), Position(partition=0, offset=0)
    return lambda body: prepare(Story(id="a", body=body), settings, position)


def _long_text(words):
    bodies = []
    for row in headline_corpus("train"):
        bodies.append("    " + row["body"].rpartition("\n")[0])
        if (words := words - len(bodies[-1].split())) <= 0:
            break
    return "\n".join(bodies)


def _as_html(text):
    return "".join(f"<p>{paragraph}</p>" for paragraph in text.split("\n    "))


LONG = {
    "prose": _long_text,
    "HTML": lambda words: _as_html(_long_text(words)),
    "one line with no stops": lambda words: " ".join(_long_text(words).replace(".", "").split()),
    "no word twice": lambda words: " ".join(f"W{n}" + "." * (n % 250 == 249) for n in range(words)),
    "a table": lambda words: "<tr><td>Sales</td><td>12</td><td>345</td><td>6</td></tr>" * (words // 4),
    "nested tags": lambda words: "<div>Up " * words + "</div>" * words,
}


def growth(kind, extractor):
    prepare, figures = _prepare(extractor), {}
    for words in (1_000, 10_000, 100_000):
        body = LONG[kind](words)
        figures[f"ms at {words:,} words"] = 1000 * min(seconds(prepare, body) for _ in range(2))
        if words > 1_000:
            tracemalloc.start()
            prepare(body)
            figures[f"MB at {words:,}"] = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
    return figures


if __name__ == "__main__":
    if sys.argv[1:] == ["growth"]:
        for kind in LONG:
            show(kind, in_own_process("text", "growth", kind, "textrank"))
    else:
        for name in ("wiredesk", "sumy", "pytextrank"):
            show(name, in_own_process("text", name, 500))
