import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.cleaning import clean_body, text_of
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
        "Sales fell in the U.S.|Europe was flat.",
        "Costs rose in the U.S.|In Asia, they fell.",
        "Talks between the U.S. And Japan ended, U.S. Officials said.",
        "It hired Borel Ltd.|Paper will be sold in May.",
        'Acme Inc. ("The Company") and Borel Corp. <BRL.N> Chairman Jo Li agreed.',
        "It spent less on R&D.|Margins rose.",
        "Yahoo! Inc paid Rs. 500.|eBay did not.",
        "1. Sales rose.¹|Łódź led.",
    ],
)
def test_boundaries(marked):
    text = marked.replace("|", " ")
    assert [text[start:end] for start, end in split_sentences(text)] == marked.split("|")


def test_chinese_and_japanese_stops_need_no_space():
    assert split_sentences("利益が増えた。株価は上昇した。") == [(0, 7), (7, 15)]


@given(st.text('aB1 .\n"?(', max_size=60))
def test_sentences_hold_all_the_text_once(body):
    text = text_of(clean_body(body))
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert " ".join(sentences) == text.replace("\n", " ")
    assert all(sentence == sentence.strip() != "" for sentence in sentences)
