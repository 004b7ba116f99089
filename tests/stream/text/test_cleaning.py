import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.cleaning import clean_body, clean_line, text_of

LEAD = "Acme Plc raised its forecast."
FULL = "Acme Plc said that it would sell its paper and packaging unit"


def cleaned(body):
    return text_of(clean_body(body))


@pytest.mark.parametrize(
    "body",
    [
        f"LONDON, Oct 20 (Reuters) - {LEAD}",
        f"NEW YORK/SAO PAULO, Sept 3 (Reuters) - {LEAD}",
        f"Oct 20 (Reuters) - {LEAD}",
        f"(Valve Trade News) - {LEAD}",
        f"TOKYO (Nikkei) -- {LEAD}",
        f"(Reuters) – {LEAD}",
        f"WASHINGTON (AP) — {LEAD}",
        f"LAS VEGAS, Nov. 2, 2017 /PRNewswire/ -- {LEAD}",
        f"FREMONT, Calif., Nov. 02, 2020 (GLOBE NEWSWIRE) -- {LEAD}",
        f"AUSTIN, Texas--(BUSINESS WIRE)--{LEAD}",
        f"    SALVADOR, Feb 26 - {LEAD}",
        f"By Jo Li and Ana de Souza\nLONDON, Oct 20 (Reuters) - {LEAD}",
        f"Friday, January 4, 2019 \n\n\n{LEAD}",
        "Acme Plc raised\r\nits forecast.\r\n Reuter\r\n\x03",
        f"{LEAD}\nREUTER",
        f"{LEAD}\n reuter",
        f"San Jose, CA, May 2, 2026 (GLOBE NEWSWIRE) -- {LEAD}",
        f"(Oslo, Norway - May 2) {LEAD}",
        f"<p>By Jo Li</p><p><b>OSLO</b>, May 2 (Reuters) - {LEAD}</p><p>(Editing by Sam Roe)</p>",
        f"{LEAD} (Reporting by Jo Li; Editing by Sam Roe)",
        f"{LEAD}\n\n(Reporting by Jo Li;\nEditing by Sam Roe)\n",
    ],
)
def test_dateline_byline_and_sign_off_go(body):
    assert cleaned(body) == LEAD


@pytest.mark.parametrize(
    "body",
    [
        "IBM - the computer maker - said sales rose.",
        "By March, Acme will have closed the plant.",
        "ACME, March 3-5 hosts of the fair, said sales rose.",
        "Acme will close the plant, its chairman told\nReuters.",
        "Acme said that it would not sell\nmore.",
        "(Reporting by banks) is late, and fines (up to $5) are due.",
    ],
)
def test_the_story_itself_stays(body):
    assert cleaned(body) == body.replace("\n", " ")


def test_indents_and_blank_lines_start_paragraphs():
    assert cleaned("One\ntwo.\n    Three\nFour.\n\nFive.") == "One two.\nThree Four.\nFive."


@pytest.mark.parametrize(
    "body",
    [
        "The bank entered the U.S.\nGovernment bond market.",
        "Acme International Paper\nCorp said it rose.",
        "Acme's troubled paper unit\n-- which makes boxes -- was sold.",
        f"{FULL}\n- Borel Paper - in May.",
        f"{FULL}\n\nin May.",
        f"    {FULL}\n    Borel Paper in the U.S.",
        f"{FULL} for 5  12-year notes due\nMay 2.",
        f"* {FULL}\n  Borel Paper",
        f"{FULL}\nBorel, says https://example.com/{'a' * 100}",
        "The Norland Stock\n Exchange Ltd (NSX)\nopened today.",
        "Dealers put scrap at a\nfirm 50 cents, up   2 cents on Monday.",
        f"Acme said its Borel\nPaper unit heard that {FULL} {FULL}.",
        "It has short-\nand long-term debt.",
    ],
)
def test_hard_wraps_are_joined(body):
    assert cleaned(body) == " ".join(body.split())


def test_a_word_wrapped_at_its_hyphen_is_whole_again():
    assert (
        cleaned("It paid 6-\n1/2 pct in the third-\r\nquarter sale.") == "It paid 6-1/2 pct in the third-quarter sale."
    )


@pytest.mark.parametrize(
    "body",
    [
        "Shr 17 cts vs 13 cts\nNet 1,204,000 vs 921,000",
        "* Sales up\n* Costs down\n- Debt flat",
        "Acme rose.\nAbout Acme\nAcme makes boxes.",
        f"{FULL} {FULL}.\nBorel fell.",
    ],
)
def test_bullets_headings_and_unwrapped_lines_are_not_joined(body):
    assert cleaned(body) == body


def test_a_plain_tables_cells_stay_apart():
    assert cleaned("Rates were:\nOne month    6    1/4\nYear\t7\t8") == "Rates were:\nOne month | 6 | 1/4\nYear | 7 | 8"


@pytest.mark.parametrize(
    ("written", "text"),
    [("12\x0b34\x1f5", "12 34 5"), ("\x805 or 10\x9612", "€5 or 10–12"), ("\ufeffAc\u00adme\x00\u202e", "Acme")],
)
def test_control_characters_go_without_joining_figures(written, text):
    assert clean_line(written) == cleaned(written).replace("\n", " ") == text


def test_a_models_line_is_not_read_as_markup():
    assert clean_line(" a <b>c</b>\n&amp; ") == "a <b>c</b> &amp;"


PIECES = ["Acme", "rose", "4.1", "Reuter", "By Jo Li", FULL, ".", " ", "\n", "\r\n", "    ", "\t", "-", "*", "<ACME.L>"]


@given(st.lists(st.sampled_from(PIECES)))
def test_cleaning_plain_text_only_removes(pieces):
    body = "".join(pieces)
    text = cleaned(body)
    remaining = iter(body)
    assert all(letter in remaining for letter in "".join(text.replace("|", "").split()))
    assert text.count("4.1") == body.count("4.1")
    assert all(line == " ".join(line.split()) != "" for line in text.splitlines())


@given(
    st.lists(st.sampled_from(["Acme", "sold", "4.1", "U.S.", "Corp", "the", "(AB)", "mln,"]), min_size=1),
    st.integers(60, 95),
)
def test_wrapping_a_paragraph_changes_nothing(words, width):
    paragraph = f"Acme said {' '.join(words)} today."
    assert cleaned(textwrap.fill(paragraph, width)) == paragraph
