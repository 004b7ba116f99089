import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.records import Figure
from stream.alerts.matcher import Matcher, Reading
from stream.alerts.rules import Rule
from tests.support.alerts import record


def matches(conditions, story, age=timedelta()):
    return bool(Matcher([Rule(name="r", **conditions)]).match(Reading(story), age))


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("merger", "MERGER TALKS END", True),
        ("merger", "Mergers slow", False),
        ("bid", "Bank forbids it", False),
        ("acme", "Acme's chief quits", True),
        ("rate cut", "Rate-cut hopes fade", True),
        ("rate cut", "It held the rate. Cut flowers sold well", False),
        ("S&P 500", "S&P 500 falls", True),
        ("M&A", "M and A", False),
        ("U.S.", "U.S. stocks fall", True),
        ("U.S.", "Tell us more", False),
        ("5%", "Sales up 0.5%", False),
        ("5%", "Sales up 5%", True),
        ("chapter 11", "Files for Chapter\u00a011.", True),
        ("Nestle", "NESTLÉ SELLS UNIT", True),
        ("moody's", "Moody’s cuts Acme", True),
        ("買収", "トヨタが買収を発表", True),
    ],
)
def test_keywords_are_whole_words_and_phrases(keyword, text, expected):
    assert matches({"keywords": [keyword]}, record(headline=text)) is expected


def test_words_match_the_wire_and_never_the_model():
    story = record(headline="Acme cuts rate", body="Cut backs follow.").model_copy(update={"headline": "Acme merger"})
    assert not matches({"keywords": ["merger"]}, story)
    assert not matches({"keywords": ["rate cut"]}, story)
    assert matches({"keywords": ["backs"], "exclude": ["merger"]}, story)


def test_scope_narrows_keywords_and_exclusions():
    sentences = [f"The company said that its {word} plan was going well." for word in "first other next hidden".split()]
    story = record(headline="Acme wins", body=" ".join(sentences))
    found = {
        scope: [word for word in ("wins", "first", "hidden") if matches({"keywords": [word], "scope": scope}, story)]
        for scope in ("text", "headline", "summary")
    }
    assert found == {"text": ["wins", "first", "hidden"], "headline": ["wins"], "summary": ["first"]}
    assert matches({"exclude": ["hidden"], "scope": "headline"}, story)
    assert matches({"keywords": ["wins"], "scope": "summary"}, record(headline="ACME WINS"))


@pytest.mark.parametrize(
    ("threshold", "text", "expected"),
    [
        ({"above": "$1 billion"}, "1.2 billion dlrs", True),
        ({"above": "$1 billion"}, "US$1.2 bln", True),
        ({"above": "$1 billion"}, "$1,000 million", False),
        ({"above": "$1 billion"}, "C$2 billion", False),
        ({"above": "$1 billion"}, "180 billion yen", False),
        ({"above": "$1 billion"}, "2 billion barrels", False),
        ({"above": 1e9}, "2 billion barrels", True),
        ({"above": "1 billion", "unit": "USD"}, "$2 billion", False),
        ({"above": "£1"}, "90p", False),
        ({"above": "5%"}, "25 basis points", False),
        ({"above": "5%", "below": "10%"}, "3% or 12%", False),
        ({"above": "5%", "below": "10%"}, "7.5 pct", True),
        ({"below": "-1%"}, "-2.5%", True),
        ({"above": 2000}, "2026", False),
    ],
)
def test_thresholds_respect_units(threshold, text, expected):
    assert matches({"figures": threshold}, record(headline=f"Acme reports {text} today")) is expected


def test_a_match_says_what_satisfied_each_condition():
    rule = Rule(
        name="r",
        tickers=["acme.l", "X"],
        keywords=["Takeover", "merger"],
        topics=["acq"],
        source="Reuters",
        urgency=3,
        figures={"above": "$1bn"},
    )
    story = record(
        headline="$2 bln takeover at $5", tickers=["B", "ACME.L"], topics=["acq"], source="reuters", urgency=2
    )
    (match,) = Matcher([rule]).match(Reading(story), timedelta())
    assert match.matched == {
        "tickers": ["ACME.L"],
        "topics": ["acq"],
        "source": ["reuters"],
        "keywords": ["Takeover"],
        "urgency": ["2"],
        "figures": ["$2 bln"],
    }


words = st.sampled_from(["a", "b", "ab", "C"])
phrases = st.lists(st.lists(words, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=2)
labels = st.lists(st.sampled_from("XYz"), min_size=1, max_size=2)
texts = st.lists(words | st.just("."), max_size=10).map(" ".join)
units = st.sampled_from([None, "$", "USD", "%"])
bounds = st.sampled_from([{"above": 1}, {"above": 2}, {"below": 2}, {"above": 0, "below": 3}, {"above": 1, "below": 4}])
conditions = st.fixed_dictionaries(
    {},
    optional={
        "tickers": labels,
        "topics": labels,
        "source": labels,
        "keywords": phrases,
        "exclude": phrases,
        "urgency": st.integers(1, 3),
        "max_age": st.sampled_from(["0s", "1s", "2s"]),
        "figures": st.lists(st.builds(lambda one, unit: one | {"unit": unit}, bounds, units), min_size=1, max_size=3),
    },
).flatmap(
    lambda many: st.sets(st.sampled_from([*many, ""]), max_size=3).map(lambda few: {k: many[k] for k in few if k})
)
rules = st.builds(
    lambda one, scope: one | {"scope": scope}, conditions.filter(bool), st.sampled_from(["text", "headline", "summary"])
)
stories = st.fixed_dictionaries(
    {
        "wire_headline": texts,
        "body": texts,
        "summary": st.lists(texts, max_size=2),
        "tickers": labels,
        "topics": labels,
        "source": st.sampled_from([None, "x", "Z"]),
        "urgency": st.sampled_from([None, 1, 2, 3]),
        "figures": st.lists(st.builds(Figure, text=st.just(""), value=st.integers(0, 4), unit=units), max_size=2),
    }
)


def naively(rule, story, age):
    headline = [story.wire_headline]
    parts = {"text": [*headline, story.body], "headline": headline, "summary": story.summary or headline}[rule["scope"]]

    def said(phrases):
        return any(re.search(rf"\b{phrase}\b", part, re.IGNORECASE) for phrase in phrases for part in parts)

    def shared(own):
        return lambda wanted: {label.lower() for label in wanted} & {label.lower() for label in own}

    def admits(bounds, figure):
        in_unit = bounds["unit"] in (None, figure.unit) or (bounds["unit"], figure.unit) == ("$", "USD")
        return in_unit and bounds.get("above", -9) < figure.value < bounds.get("below", 9)

    holds = {
        "scope": bool,
        "tickers": shared(story.tickers),
        "topics": shared(story.topics),
        "source": shared([story.source or ""]),
        "keywords": said,
        "exclude": lambda phrases: not said(phrases),
        "urgency": lambda most: (story.urgency or 10) <= most,
        "max_age": lambda most: age <= int(most[0]),
        "figures": lambda entries: any(admits(bounds, figure) for bounds in entries for figure in story.figures),
    }
    return all(holds[name](value) for name, value in rule.items())


@given(st.lists(rules, min_size=3, max_size=8), st.lists(stories, min_size=2, max_size=3), st.integers(-1, 3))
def test_the_index_agrees_with_trying_each_rule(rules, stories, age):
    matcher = Matcher([Rule(name=str(number), **rule) for number, rule in enumerate(rules)])
    for story in (record(headline="x").model_copy(update=fields) for fields in stories):
        found = [int(match.rule.name) for match in matcher.match(Reading(story), timedelta(seconds=age))]
        assert found == [number for number, rule in enumerate(rules) if naively(rule, story, age)]
