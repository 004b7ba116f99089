import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

from tests.support.commands import wiredesk
from tests.support.data import EXAMPLES, json_lines
from wiredesk.evaluation.scores import Estimate, load_bertscore, score
from wiredesk.evaluation.skip_bigrams import rouge_su4
from wiredesk.evaluation.systems import Output, System


def write(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_the_reference_is_withheld_so_that_no_fallback_returns_it(tmp_path):
    table = {"headline": "Quokka zephyr", "body": "Shr 17 cts vs 13 cts\n    Net 1,204,000 vs 921,000"}
    prose = {"headline": "Quokka zephyr", "body": "Acme Corp said it sold its paper unit to Borel for 45 mln dlrs."}
    file = write(tmp_path / "a.jsonl", [table, prose])
    assert json_lines(wiredesk("summarize", file, "--model", "small").stdout)[0]["headline"] == "Quokka zephyr"
    (system,) = json.loads(wiredesk("evaluate", file, "--model", "small", "--json").stdout)["systems"]
    assert (system["rouge1"]["mean"], system["origins"]) == (0, {"lead": 0.5, "model": 0.5})


def test_extractors_stand_side_by_side_with_rouge_scores_own_figures(tmp_path):
    options = ["--model", "small", "--extractor", "lead", "--extractor", "textrank", "--k", "1", "-o", tmp_path / "o"]
    result = wiredesk("evaluate", EXAMPLES, "--json", *options)
    report, rows = json.loads(result.stdout), json_lines((tmp_path / "o").read_text())
    assert (result.returncode, report["left_out"]) == (1, 3)
    assert [system["extractor"] for system in report["systems"]] == ["lead-1", "textrank-1"]
    scorer = RougeScorer(["rouge2"], use_stemmer=True)
    for system in report["systems"]:
        own = [
            scorer.score(row["references"][0], row["output"])["rouge2"].fmeasure
            for row in rows
            if row["extractor"] == system["extractor"]
        ]
        assert system["rouge2"]["mean"] == pytest.approx(sum(own) / len(own), abs=1e-4)
        assert system["rouge1"]["low"] < system["rouge1"]["mean"] < system["rouge1"]["high"]


def test_summaries_are_scored_with_no_model(tmp_path):
    file = write(tmp_path / "a.jsonl", [{"text": "Profit rose. Sales fell. Costs held.", "summary": ["Profit rose."]}])
    result = wiredesk("evaluate", file, "--task", "summary", "--k", "1", "--model", "no-such-model")
    assert "1.000 (1.000 to 1.000)" in result.stdout


def test_a_story_with_several_references_gets_the_mean_of_its_scores(tmp_path):
    rows = [
        {"text": "Profit rose. Sales fell.", "summaries": ["Profit rose.", ["Costs held."], "Zebra", "Quokka"]},
        {"text": "Costs held. Sales fell.", "summary": "Costs held."},
    ]
    result = wiredesk("evaluate", write(tmp_path / "a.jsonl", rows), "--task", "summary", "--k", "1", "--json")
    (system,) = json.loads(result.stdout)["systems"]
    assert system["rouge1"]["mean"] == system["rougeSU4"]["mean"] == (1 / 4 + 1) / 2


def test_su4_counts_words_and_pairs_with_at_most_four_words_between():
    assert rouge_su4("police killed the gunman".split(), "police kill the gunman".split()) == (3 + 3) / (4 + 6)
    assert rouge_su4("a 1 2 3 4 b".split(), ["a", "b"]) == 2 * 3 / (6 + 15 + 3)
    assert rouge_su4("a 1 2 3 4 5 b".split(), ["a", "b"]) == 2 * 2 / (7 + 20 + 3)


def test_unsupported_figures_are_counted():
    outputs = [Output("a", f"Acme pays {amount}", "model", "Acme paid 4.1 mln dlrs.") for amount in ("$4.1m", "$41m")]
    assert score(System(None, "lead-3", iter(())), outputs, [["a"], ["b"]], None).unsupported_figures == 0.5


def test_the_interval_is_that_of_a_mean():
    estimate = Estimate.of([0, 1] * 200)
    assert (estimate.low, estimate.high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_bertscore_prefers_a_paraphrase():
    references = ["Acme profit rises", "Borel shuts a plant", "Wheat harvest shrinks"]
    same, close, far = load_bertscore("distilbert/distilbert-base-uncased")(
        ["Acme profit rises", "Borel closes a factory", "Cat sits on mat"], references
    )
    assert same == pytest.approx(1, abs=1e-3)
    assert same > close > far
