import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from schemas.settings import Settings
from stream.feeds.files import Inputs
from stream.runtime.errors import CannotRun
from stream.text.casing import restore_case
from wiredesk.training.corpus import Corpus
from wiredesk.training.fitting import hold_out
from wiredesk.training.gaps import choose_gaps
from wiredesk.training.headlines import target_headline
from wiredesk.training.overlap import f1, grams_of, words_of

BODY = "Shell Oil Co said it sold USAir stock to eBay in the U.S. in May. Prices of oil fell, the Bank of Elvane said."
SENTENCES = st.lists(st.sampled_from("a b c d e f".split()), min_size=1, max_size=8).map(" ".join)


@pytest.mark.parametrize(
    "expected",
    [
        "Shell Oil sells USAir stock to eBay",
        "U.S. oil prices fall in May",
        "Oil prices to fall - Elvane",
        "Shell's 4th qtr net up 5 pct, OPEC says",
        "eBay buys Japan unit",
    ],
)
def test_capitals_get_the_storys_case(expected):
    assert restore_case(expected.upper(), BODY) == expected


@given(st.text("ABEOS'.-/ 14", min_size=1).filter(str.strip))
def test_restoring_changes_nothing_but_case(headline):
    assert restore_case(headline, BODY).upper() == headline


def test_filing_marks_and_codes_are_not_learnt_and_mixed_case_is_kept():
    assert target_headline("CORRECTED-UPDATE 2-Shell Sells Stock <SHEL.L>", BODY) == "Shell Sells Stock"


@given(SENTENCES, SENTENCES)
def test_overlap_is_rouge(one, other):
    theirs = RougeScorer(["rouge1", "rouge2"]).score(one, other)
    for n in (1, 2):
        assert f1(grams_of(words_of(one), n), grams_of(words_of(other), n)) == pytest.approx(
            theirs[f"rouge{n}"].fmeasure
        )


@given(st.lists(SENTENCES, min_size=2, max_size=9), st.sampled_from(["ind", "seq"]), st.sampled_from(["orig", "uniq"]))
def test_gaps_are_those_that_rouge_score_picks(sentences, order, counting):
    def rouge(hidden):
        sides = [
            [w for n, one in enumerate(sentences) if (n in hidden) == side for w in one.split()] for side in (0, 1)
        ]
        texts = [" ".join(set(words) if counting == "uniq" else words) for words in sides]
        return round(RougeScorer(["rouge1"]).score(*texts)["rouge1"].fmeasure, 9)

    expected = []
    for _ in range(max(1, round(len(sentences) * 0.3))):
        others = [n for n in range(len(sentences)) if n not in expected]
        expected.append(max(others, key=lambda n: rouge([n, *(expected if order == "seq" else [])])))
    assert choose_gaps(sentences, 0.3, f"{order}-{counting}") == sorted(expected)


def corpus_of(tmp_path, rows, **options):
    (file := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return Corpus(Inputs([file], Settings()), **{"seed": 1} | options)


def story(number, **fields):
    return {"id": str(number), "body": f"Acme Corp said it sold {number} of its paper units to Borel.", **fields}


def test_the_financial_filter_keeps_the_thesis_codes(tmp_path):
    kept, dropped = "C15 C1511 CCAT E21 M14 MCAT 2ECO G151 GJOB".split(), "GSPO G153 ENT12 1POL MEUR".split()
    corpus = corpus_of(tmp_path, [story(code, topics=[code]) for code in dropped + kept], financial_topics=True)
    assert [sample.request.story.id for sample in corpus.extracts(Settings())] == kept
    assert corpus.left_out == {"with no financial topic code": 5}


def test_the_split_follows_the_seed_and_keeps_a_storys_versions_together(tmp_path):
    rows = [story(n, id=str(n // 2)) for n in range(200)] + [story(0, id="copy"), {"headline": "FLASH"}, {}]

    def split(seed):
        corpus = corpus_of(tmp_path, rows, seed=seed)
        sides = hold_out([(sample.lot, sample.request.story.id) for sample in corpus.extracts(Settings())])
        assert (corpus.left_out, len(corpus.rejected)) == ({"copies": 1, "not prose": 1}, 1)
        return [set(side) for side in sides]

    train, valid = split(1)
    assert (len(train), len(valid), train & valid) == (95, 5, set())
    assert split(1)[1] == valid != split(2)[1]


def test_pairs_that_fail_the_fact_check_are_left_out(cli, pretrained, tmp_path):
    corpus = corpus_of(tmp_path, [story(n, headline=f"Acme sells {n if n < 5 else 999} units") for n in range(2, 40)])
    with pytest.raises(CannotRun, match="only 3 stories"):
        cli(
            "train",
            "headlines",
            *corpus.items.paths,
            "--model",
            pretrained[0],
            "--headline-tokens",
            40,
            "-o",
            tmp_path / "m",
        )
