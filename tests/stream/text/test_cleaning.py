import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.text.cleaning import clean_body

LEAD = "Acme Plc raised its forecast."


@pytest.mark.parametrize(
    "body",
    [
        f"LONDON, Oct 20 (Reuters) - {LEAD}",
        f"NEW YORK/SAO PAULO, Sept 3 (Reuters) - {LEAD}",
        f"Oct 20 (Reuters) - {LEAD}",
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
        f"{LEAD} (Reporting by Jo Li; Editing by Sam Roe)",
        f"{LEAD}\n\n(Reporting by Jo Li;\nEditing by Sam Roe)\n",
    ],
)
def test_dateline_byline_and_sign_off_go(body):
    assert clean_body(body) == LEAD


@pytest.mark.parametrize(
    "body",
    [
        "IBM - the computer maker - said sales rose.",
        "By March, Acme will have closed the plant.",
        "ACME, March 3-5 hosts of the fair, said sales rose.",
        "Acme will close the plant, its chairman told\nReuters.",
        "Acme said that it would not sell\nmore.",
    ],
)
def test_the_story_itself_stays(body):
    assert clean_body(body) == body.replace("\n", " ")


def test_indents_and_blank_lines_start_paragraphs():
    assert clean_body("One\ntwo.\n    Three\nFour.\n\nFive.") == "One two.\nThree Four.\nFive."


@given(st.lists(st.sampled_from(["Acme", "rose", "4.1", "Reuter", "By Jo Li", ".", " ", "\n", "\r\n", "    ", "-"])))
def test_cleaning_only_removes(pieces):
    body = "".join(pieces)
    cleaned = clean_body(body)
    assert "".join(cleaned.split()) in "".join(body.split())
    assert all(line == " ".join(line.split()) != "" for line in cleaned.splitlines())
