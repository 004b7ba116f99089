import re

import pytest

from stream.text.facts.check import first_fault
from stream.text.facts.passage import Passage
from tests.support.data import examples
from tests.support.stories import request_for
from workers.compose import Generation, compose
from workers.headline import best_headline

STORY = "Sarnex Energy Plc sold €750 million of green bonds after demand from pension funds grew, a lead manager said."


@pytest.mark.parametrize(
    ("candidates", "chosen"),
    [
        (["Sarnex Energy Plc sells the green bonds."], "Sarnex Energy sells green bonds"),
        (["Sarnex sells €570 million of bonds", "Sarnex sells green bonds"], "Sarnex sells green bonds"),
        (["Sarnex sells $750 million of bonds"], "Sarnex sells €750 million of bonds"),
        (
            ["Sarnex Energy sells €750 million of green bonds after demand from pension funds gr…"],
            "Sarnex Energy sells €750 million of green bonds",
        ),
        (["A lead manager sells Sarnex a bond for a year"], "Lead manager sells Sarnex bond for a year"),
        (["Borel sells green bonds", "Sarnex sells green bo…"], None),
    ],
)
def test_the_best_candidate_that_passes_is_chosen(candidates, chosen):
    assert best_headline(candidates, STORY)[0] == chosen


def test_a_headline_that_misses_the_point_earns_a_second_try():
    assert best_headline(["Lead manager comments"], STORY) == ("Lead manager comments", False)
    assert best_headline(["Lead manager comments", "Sarnex sells bonds"], STORY) == ("Sarnex sells bonds", True)


def test_then_comes_the_wires_headline_and_then_the_lead():
    failed = Generation("model", None)
    by_wire, by_lead = (compose(request_for(body=STORY, headline=own), failed) for own in ("Sarnex prices bond", ""))
    assert (by_wire.headline, by_wire.headline_origin) == ("Sarnex prices bond", "wire")
    assert (by_lead.headline, by_lead.headline_origin) == ("Sarnex Energy sold €750 million of green bonds", "lead")


def test_a_long_wire_headline_is_cut_but_kept_whole_beside_it():
    flash = "SARNEX " + "SAYS MUCH " * 20 + "MORE"
    record = compose(request_for(headline=flash), None)
    assert (len(record.headline) <= 100, record.wire_headline) == (True, flash)


def test_the_model_reads_no_half_figure(small_model):
    for padding in range(55, 70):
        (prompt,) = small_model.prompter.prompts(
            ["word " * padding + "sold for 4.125 mln dlrs in cash and notes today"]
        )
        assert ("4" in prompt.text) == ("4.125 mln dlrs" in prompt.text)
        assert len(prompt.source.tokens) <= small_model.prompter.longest_source


def test_the_real_model_can_write_no_digit_that_its_story_lacks(small_model):
    prompter = small_model.prompter
    assert not re.search(r"\d", prompter.headline(prompter.vocabulary.general))
    texts = [text for story in examples() if (text := prompter.input_text(request_for(**story)))]
    prompts = prompter.prompts(texts)
    passed = 0
    for prompt, hypotheses in zip(prompts, small_model.generate(prompts, 4), strict=True):
        written = [prompter.headline(tokens) for tokens in hypotheses]
        assert set(re.findall(r"\d", "".join(written))) <= set(prompt.text)
        passed += first_fault(Passage(written[0]), Passage(prompt.text)) is None
    assert passed > len(prompts) / 2


def test_a_house_style_is_checked_but_not_tidied():
    candidates = ["Sarnex sells 987 bonds", "The lead manager comments"]
    assert best_headline(candidates, STORY, has_house_style=True) == ("The lead manager comments", True)
