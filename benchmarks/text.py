"""Sentence splitting and TextRank: wiredesk beside sumy and pytextrank, from a story's body to its three sentences.

pytextrank needs spaCy's en_core_web_sm to be importable.
"""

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
    from stream.text.cleaning import clean_body
    from stream.text.extractors import textrank
    from stream.text.sentences import split_sentences

    def summarise(body):
        text = clean_body(body)
        sentences = split_sentences(text)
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


if __name__ == "__main__":
    for name in ("wiredesk", "sumy", "pytextrank"):
        show(name, in_own_process("text", name, 500))
