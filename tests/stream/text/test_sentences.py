import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.cleaning import clean_body
from stream.text.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "Acme Corp. Chief Executive Jo Li resigned.|Shares fell 4.5%.",
        "It bought Borel Inc.|The price was $4.1 million.",
        "The U.S. Treasury sold bills on Nov. 3.|Demand was weak.",
        "Mr. Li and John F. Roe met.|They agreed.",
        'He said "we will not sell."|"Nor will we," she said.',
        "Will it rise?|Nobody knows!|1987 was different.",
        "It is the No. 2 maker.|He said no.|Talks ended.",
    ],
)
def test_boundaries(marked):
    text = marked.replace("|", " ")
    assert [text[start:end] for start, end in split_sentences(text)] == marked.split("|")


@given(st.text('aB1 .\n"?(', max_size=60))
def test_sentences_hold_all_the_text_once(body):
    text = clean_body(body)
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert " ".join(sentences) == text.replace("\n", " ")
    assert all(sentence == sentence.strip() != "" for sentence in sentences)
