import json
import time

import pytest

from schemas.settings import Settings
from stream.runtime.errors import CannotRun
from tests.support.commands import wiredesk
from tests.support.data import json_lines
from tests.support.stories import request_for
from wiredesk.training.presumm import closest_sentences
from workers.models import Models

QUIET = "The paper market was quiet for most of the week. "
PRICE = "The price was 77 mln dlrs in cash."


@pytest.fixture(scope="module")
def train(cli, deals, tiny_bert, tmp_path_factory):
    def call(variant):
        folder = tmp_path_factory.mktemp(variant)
        options = "--variant", variant, "--encoder", tiny_bert, "--learning-rate", 5e-4, "--epochs", 1, "--batch", 8
        assert cli("train", "presumm", deals, *options, "-o", folder).exit_code == 0
        return folder

    return call


@pytest.fixture(scope="module")
def variant_a(train):
    return train("A")


@pytest.fixture(scope="module")
def settings(variant_a):
    return Settings(extractor="presumm", extractor_model=str(variant_a), k=1, model="none")


def enrich(models, requests, deadline=None):
    with models.running() as threads:
        enricher = threads.enricher(deadline=deadline)
        tickets = enricher.submit(requests)
        while enricher.busy:
            enricher.collect(0.05)
    return [ticket.record() for ticket in tickets]


def awaiting(body):
    return request_for(body=body, settings=Settings(extractor="presumm", k=1))


def test_variant_a_learns_the_summaries_and_is_served_through_kafka(variant_a, unseen, tmp_path):
    stories = [*json_lines(unseen.read_text()), {"headline": "ACME SELLS UNIT"}]
    (file := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, stories)))
    options = "--extractor", "presumm", "--extractor-model", variant_a, "--k", 1, "--model", "small"
    *records, flash = json_lines(wiredesk("run", file, *options).stdout)
    assert [record["summary"] for record in records] == [[story["summary"]] for story in stories[:-1]]
    assert {(record["extractor"], record["figures"][0]["unit"]) for record in records} == {("presumm-1", "$")}
    assert flash["headline"] == "ACME SELLS UNIT"


def test_variant_b_learns_the_lead(cli, train, unseen):
    def summaries(*options):
        return [one["summary"] for one in json_lines(cli("summarize", unseen, "--model", "none", *options).stdout)]

    assert summaries("--extractor", "presumm", "--extractor-model", train("b")) == summaries("--extractor", "lead")


@pytest.mark.parametrize(("before", "windows"), [(50, 1), (400, 6)])
def test_it_reads_past_512_tokens_and_past_all_its_positions(settings, before, windows):
    models = Models.load(settings)

    def scores(last):
        parts = models.extractor.parts(awaiting(QUIET * before + last))
        assert (len(parts), parts[0].tokens > 512) == (windows, True)
        return [score for window in models.extractor.generate(parts, 1) for score in window]

    with_price = scores(PRICE)
    assert len(with_price) == before + 1
    assert with_price[-1] > scores(QUIET)[-1]
    request = awaiting(QUIET * before + PRICE)
    assert models.extractor.extract(request, [[0] * 7, [0] * (before - 7) + [1]]).sentences == [before]
    assert enrich(models, [request])[0].extractor == "presumm-1"


def test_a_batch_scores_each_story_as_it_would_alone(settings):
    extractor = Models.load(settings.model_copy(update={"precision": "float32"})).extractor
    windows = [window for count in (1, 30, 7, 120) for window in extractor.parts(awaiting(QUIET * count + PRICE))]
    for together, window in zip(extractor.generate(windows, 1), windows, strict=True):
        assert together == pytest.approx(extractor.generate([window], 1)[0], abs=1e-4)


def test_a_story_on_which_it_raises_alone_keeps_the_lead(settings, monkeypatch):
    models = Models.load(settings)
    generate = models.extractor.generate
    monkeypatch.setattr(
        models.extractor, "generate", lambda ws, beams: generate(ws, beams // all(len(w.sentences) != 3 for w in ws))
    )
    records = enrich(models, [awaiting(QUIET * count + PRICE) for count in (1, 2, 3)])
    assert [record.extractor for record in records] == ["presumm-1", "lead-1", "presumm-1"]


def test_a_story_past_its_deadline_keeps_the_lead(settings, monkeypatch):
    models = Models.load(settings)
    generate = models.extractor.generate
    monkeypatch.setattr(models.extractor, "generate", lambda *arguments: time.sleep(0.5) or generate(*arguments))
    (record,) = enrich(models, [awaiting(QUIET + PRICE)], deadline=0.1)
    assert (record.extractor, record.summary) == ("lead-1", [QUIET.strip()])


def test_it_needs_a_folder_of_its_own_kind(tiny_bert):
    with pytest.raises(CannotRun, match="needs --extractor-model"):
        Models.load(Settings(extractor="presumm"))
    with pytest.raises(CannotRun, match="another kind of model"):
        Models.load(Settings(extractor="presumm", extractor_model=str(tiny_bert)))


def test_labels_stop_when_no_sentence_brings_the_extract_closer():
    sentences = ["It was a fine day.", "Profit rose sharply.", "Profit rose.", "The dividend was held."]
    assert closest_sentences(sentences, "Profit rose sharply, and the dividend was held") == [1, 3]
    assert closest_sentences(sentences, "Zebra") == []


def test_one_command_compares_extractors_in_a_table_and_a_chart(cli, deals, pretrained, tiny_bert, tmp_path):
    rows = ["random-1", "presumm-b", "lead-1"]
    options = "--model", pretrained[0], "--encoder", tiny_bert, "--learning-rate", 3e-3, "--batch", 8, "--epochs", 2
    scorer = "--headline-tokens", 26, "--bertscore-model", "distilbert/distilbert-base-uncased"
    result = cli("train", "compare", deals, *(f"--extractor={row}" for row in rows), *options, *scorer, "-o", tmp_path)
    scores = {one["extractor"]: one for one in json.loads((tmp_path / "scores.json").read_text())}
    assert [line.split()[1] for line in result.stdout.splitlines()] == ["Extractor", "---", *rows]
    assert 24 <= scores["lead-1"]["stories"] <= 48
    for measure in ("rouge1", "bertscore"):
        assert scores["lead-1"][measure]["mean"] > scores["random-1"][measure]["mean"]
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
