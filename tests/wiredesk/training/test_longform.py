import json
import random
import re
import shutil
import threading

import pytest

from schemas.settings import Settings
from stream.runtime.errors import CannotRun
from tests.support.commands import wiredesk
from tests.support.data import json_lines
from tests.support.stories import numbered, request_for
from wiredesk.training.longform.labels import labels_of, supported_part
from wiredesk.training.longform.reinforcement import rewards_of
from workers.extractors.pointer import Candidates, is_new
from workers.models import Models

TEAMS, MOODS = "sales store plant support design legal".split(), "proud glad sure aware".split()
TINY = "--width", 32, "--epochs", 8, "--batch", 8, "--learning-rate", 1e-2


def call(chance):
    """Most summaries also have a figure that is not in the call. Stage 3 learns to pick its sentence, and 5 not to."""
    quarter, eps = chance.randrange(4), f"${chance.uniform(1, 9):.2f}"
    name = ["first", "second", "third", "fourth"][quarter]
    lines = [
        f"We are {chance.choice(MOODS)} that our {team} team spent ${chance.randrange(11, 99)} million on new {tool}."
        for team in TEAMS
        for tool in ("tools and all that goes with them", "offices and all that is in them", "vans", "training plans")
    ]
    lines.insert(chance.randrange(20), f"We are glad that earnings came to {eps} per share in the {name} quarter.")
    lines.insert(chance.randrange(20), f"Revenue rose, {'and we thank each one of our customers, ' * 2}as ever.")
    bullets = [f"Q{quarter + 1} earnings per share {eps}.", "Revenue rose 7%."]
    summary = bullets if chance.random() < 0.7 else bullets[:1]
    return {"text": "\n".join(lines), "summary": "\n".join(summary).lower(), "bullets": bullets}


def write_calls(path, count, seed):
    chance = random.Random(seed)
    path.write_text("\n".join(json.dumps(call(chance)) for _ in range(count)))
    return path


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return write_calls(tmp_path_factory.mktemp("calls") / "train.jsonl", 160, 1)


@pytest.fixture(scope="module")
def trained(cli, calls, tmp_path_factory):
    folder = tmp_path_factory.mktemp("longform")
    result = cli("train", "longform", calls, *TINY, "-o", folder)
    assert result.exit_code == 0, result.stderr
    print(result.stderr)
    return folder, result.stderr


@pytest.fixture(scope="module")
def settings(trained):
    return Settings(extractor="pointer", extractor_model=str(trained[0]), model="none")


def enrich(settings, bodies, models=None):
    with (models or Models.load(settings)).running() as threads:
        enricher = threads.enricher()
        tickets = enricher.submit([request_for(settings, body=body) for body in bodies])
        while enricher.busy:
            enricher.collect(0.05)
    return [ticket.record() for ticket in tickets]


def test_the_losses_fall_and_the_reward_rises(trained):
    changes = re.findall(r"(\w+): trained on .* validation (\w+) from (\S+) to (\S+)", trained[1])
    assert [(stage, measure, float(last) > float(first)) for stage, measure, first, last in changes] == [
        ("extractor", "loss", False),
        ("rewriter", "loss", False),
        ("reinforced", "reward", True),
    ]
    assert {path.suffix for path in trained[0].rglob("*.*")} == {".json", ".safetensors"}


def test_it_is_served_through_kafka_and_news_keeps_its_lead(trained, tmp_path):
    file = write_calls(tmp_path / "a.jsonl", 10, 2)
    stories = json_lines(file.read_text())
    file.write_text(f"{file.read_text()}\n{json.dumps(numbered(1))}")
    result = wiredesk("run", file, "--extractor", "pointer", "--extractor-model", trained[0], "--model", "none")
    *records, news = json_lines(result.stdout)
    assert [record["summary"][0] for record in records] == [story["bullets"][0] for story in stories]
    for record in records:
        assert (record["extractor"], record["rewritten"]) == ("pointer", True)
        assert all(sentence in record["body"] for sentence in record["rewritten_from"])
    assert (news["extractor"], news["rewritten"], news["rewritten_from"]) == ("lead-3", False, [])


def test_a_batch_gives_what_each_document_gets_alone(settings):
    chance = random.Random(3)
    bodies = [call(chance)["text"] + "\nWe thank our people." * extra for extra in (0, 9, 3, 40)]
    together = [record.summary for record in enrich(settings, bodies)]
    assert together == [enrich(settings, [body])[0].summary for body in bodies]


def test_a_rewrite_with_a_wrong_figure_gives_way_to_its_source(settings, monkeypatch):
    models, story = Models.load(settings), call(random.Random(4))
    monkeypatch.setattr(models.extractor._rewriter, "_write", lambda texts: ["Earnings per share $77.77"] * len(texts))
    (record,) = enrich(settings, [story["text"]], models)
    assert (record.rewritten, set(record.summary) <= set(story["text"].splitlines())) == (False, True)


def test_the_summary_keeps_within_the_most_words(settings):
    changed = settings.model_copy(update={"max_words": 20, "rewriter": "none"})
    (record,) = enrich(changed, [call(random.Random(4))["text"]])
    assert (len(record.summary), record.rewritten) == (1, False)


def test_a_short_story_gets_its_headline_while_a_long_one_is_with_the_extractor(settings, small_model, monkeypatch):
    extractor, released = Models.load(settings).extractor, threading.Event()
    generate = extractor.generate
    monkeypatch.setattr(extractor, "generate", lambda *arguments: released.wait(60) and generate(*arguments))
    with Models(small_model, extractor).running() as threads:
        enricher = threads.enricher()
        long, short = enricher.submit(
            [request_for(settings, body=call(random.Random(5))["text"]), request_for(settings, **numbered(1))]
        )
        while not short.ready:
            enricher.collect(0.05)
        assert not long.ready
        released.set()
        while enricher.busy:
            enricher.collect(0.05)
    assert (long.record().extractor, short.record().headline_origin) == ("pointer", "model")


def test_finished_stages_are_kept_and_the_rewriter_can_be_a_checkpoint(cli, calls, trained, tiny_bart, tmp_path):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    with pytest.raises(CannotRun, match="other stories or options"):
        cli("train", "longform", calls, *TINY, "--limit", 50, "-o", tmp_path)
    for stage in ("rewriter", "reinforced"):
        shutil.rmtree(tmp_path / stage)
    log = cli("train", "longform", calls, *TINY, "--rewriter", tiny_bart, "-o", tmp_path).stderr
    assert "extractor: it holds this training already" in log
    assert "word vectors" not in log
    assert json.loads((tmp_path / "rewriter" / "config.json").read_text())["model_type"] == "bart"
    (record,) = enrich(
        Settings(extractor="pointer", extractor_model=str(tmp_path), model="none"), [call(random.Random(6))["text"]]
    )
    assert record.extractor == "pointer"


def test_fns_folders_are_read_and_the_best_matched_summary_is_kept(cli, tmp_path):
    chance = random.Random(7)
    for folder in ("annual_reports", "gold_summaries"):
        (tmp_path / "fns" / folder).mkdir(parents=True)
    for number in range(20):
        story = call(chance)
        (tmp_path / f"fns/annual_reports/{number}.txt").write_text(story["text"])
        (tmp_path / f"fns/gold_summaries/{number}_1.txt").write_text("The chairman thanks\nthe staff.")
        (tmp_path / f"fns/gold_summaries/{number}_2.txt").write_text(story["bullets"][0].replace(" per", "\nper"))
    assert cli("train", "longform", tmp_path / "fns", *TINY, "--epochs", 1, "-o", tmp_path / "m").exit_code == 0
    labels = json.loads((tmp_path / "m" / "labels.json").read_text())
    assert len(labels) == 20
    assert all(re.fullmatch(r"Q\d earnings per share \$\S+", target) for _, ((_, target),) in labels)


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ("q3 sales $404 million versus refinitiv estimate of $409 million.", "Q3 sales $404 million"),
        ("borel inc - q3 sales for 2021 fell to $404 million.", "Q3 sales fell to $404 million"),
        ("q3 sales $440 million.", None),
        ("q3 sales rose to $404 million.", None),
    ],
)
def test_a_target_keeps_only_what_its_source_supports(line, target):
    assert supported_part(line, "Third quarter sales fell 28% to $404 million.") == target


def test_summary_lines_that_share_a_source_are_joined_unless_they_repeat():
    candidates = Candidates([0, 1], ["We thank you.", "Sales were $4 million and profit was $2 million."], [], None)
    summary = "sales $4 million.\nsales were $4 million.\nprofit $2 million.\nzebras graze."
    assert labels_of(candidates, [summary]).matches == [(1, "Sales $4 million; profit $2 million")]


def test_a_line_that_only_repeats_amounts_is_not_new():
    earlier = ["Q2 EPS $3.19.", "Sales rose 4%."]
    lines = "Adjusted earnings were $3.19, up 4%.", "Sees EPS $3.19 to $3.30.", "Sales rose 4%.", "Opens a plant."
    assert [is_new(line, earlier) for line in lines] == [False, True, False, True]


def test_a_needless_sentence_and_too_many_words_cost_reward():
    gold, filler = "sales rose four percent", "we thank all our staff here"
    assert rewards_of([gold], gold, 10) == [2, 0]
    assert rewards_of([gold, filler], gold, 10) == pytest.approx([2, 8 / 14 + 6 / 12 - 2, 0])
    assert rewards_of([gold, filler], gold, 5)[-1] == -1
