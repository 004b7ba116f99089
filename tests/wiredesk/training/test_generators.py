import json
import re
import shutil
import subprocess

import pytest
import torch
import transformers

from schemas.settings import Settings
from stream.runtime.errors import CannotRun
from tests.support.commands import WIREDESK, wait_until
from tests.support.data import json_lines
from workers.engine.checkpoint import Checkpoint
from workers.engine.contract import Decoding, Source
from workers.engine.operations import Operations
from workers.headline_model import HeadlineModel

QUICKLY = "--epochs", 4, "--batch", 8, "--learning-rate", 3e-3, "--story-tokens", 24


def losses(log):
    return [float(loss) for loss in re.findall(r"validation loss (\d\S+)", log)]


def share_in_house_style(cli, model, stories):
    records = json_lines(cli("summarize", stories, "--model", model).stdout)
    assert {record["model"] for record in records} == {str(model)}
    by_model = [record for record in records if record["headline_origin"] == "model"]
    return sum(record["headline"] == record["wire_headline"].capitalize() for record in by_model) / len(records)


@pytest.fixture(scope="module")
def tuned(cli, pretrained, deals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    assert (
        cli(
            "train", "headlines", deals, "--model", pretrained[0], *QUICKLY, "--headline-tokens", 26, "-o", folder
        ).exit_code
        == 0
    )
    return folder


def test_pretraining_a_new_pegasus_halves_its_loss(pretrained):
    first, *_, last = losses(pretrained[1])
    assert last < first / 2


def test_a_new_pegasus_learns_the_house_style_and_is_served(cli, tuned, unseen):
    assert share_in_house_style(cli, tuned, unseen) >= 0.8


def test_the_engine_writes_what_transformers_does_with_it(tuned, unseen):
    model = transformers.PegasusForConditionalGeneration.from_pretrained(tuned)
    inputs = transformers.AutoTokenizer.from_pretrained(tuned)(
        [one["body"][:70] for one in json_lines(unseen.read_text())]
    )
    engine = Checkpoint.open(str(tuned)).generator(Operations(torch.device("cpu")), Decoding(80, 30))
    ours = [best for (best,) in engine.generate([Source(tokens) for tokens in inputs.input_ids])]
    assert ours == [model.generate(torch.tensor([one]), max_new_tokens=30)[0, 1:].tolist() for one in inputs.input_ids]


def test_t5_learns_the_house_style_with_its_defaults(cli, deals, unseen, tmp_path):
    options = "--model", "small", "--limit", 42, "--epochs", 1, "--batch", 4, "--story-tokens", 16
    assert cli("train", "headlines", deals, *options, "-o", tmp_path).exit_code == 0
    assert share_in_house_style(cli, tmp_path, unseen) >= 0.8
    shutil.rmtree(tmp_path)


def test_bart_goes_on_pretraining_and_learns_the_house_style(cli, tiny_bart, deals, unseen, tmp_path):
    log = cli(
        "train",
        "pretrain",
        deals,
        "--model",
        tiny_bart,
        "--gaps",
        "seq-uniq",
        "--limit",
        40,
        "--batch",
        8,
        "-o",
        tmp_path / "a",
    )
    assert losses(log.stderr)[-1] < losses(log.stderr)[0]
    cli("train", "headlines", deals, "--model", tmp_path / "a", *QUICKLY, "--learning-rate", 1e-2, "-o", tmp_path / "b")
    assert share_in_house_style(cli, tmp_path / "b", unseen) >= 0.8


def test_a_killed_training_resumes_and_ends_with_the_same_weights(cli, pretrained, deals, tuned, tmp_path):
    arguments = "train", "headlines", deals, "--model", pretrained[0], *QUICKLY, "--headline-tokens", 26, "-o", tmp_path
    with subprocess.Popen([WIREDESK, *map(str, arguments)]) as process:
        wait_until(lambda: list(tmp_path.glob("*/*/trainer_state.json")), pause=0.005)
        process.kill()
    with pytest.raises(CannotRun, match="other stories or options"):
        cli(*arguments, "--seed", 1)
    assert "resuming at step" in cli(*arguments).stderr
    assert (tmp_path / "model.safetensors").read_bytes() == (tuned / "model.safetensors").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(path.name for path in tuned.iterdir())
    assert "already" in cli(*arguments).stderr


def test_training_stops_early_and_keeps_its_best_weights(cli, pretrained, tmp_path):
    verbs = "drops sheds exits quits leaves".split()  # No story tells which, so it can only learn them by heart.
    body = "Acme Corp said it sold {} of its paper units to a group of investors."
    rows = [{"headline": f"Acme {verbs[n * n * 7 % 31 % 5]} paper units", "body": body.format(n)} for n in range(60)]
    (file := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = "--model", pretrained[0], "--epochs", 100, "--learning-rate", 1e-2, "--headline-tokens", 40
    log = cli("train", "headlines", file, *options, "-o", tmp_path / "m").stderr
    assert len(losses(log)) < 100
    assert min(losses(log)[:-3]) <= min(losses(log)[-3:])


def test_no_two_models_share_a_cache_key_and_a_later_format_is_refused(pretrained, tuned, tmp_path):
    keys = {HeadlineModel(Settings(model=str(folder))).cache_key("Acme") for folder in (pretrained[0], tuned)}
    assert len(keys) == 2
    shutil.copytree(tuned, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    config["wiredesk"]["schema_version"] = 2
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(CannotRun, match="this release cannot read"):
        HeadlineModel(Settings(model=str(tmp_path)))


def test_a_folder_with_other_files_is_left_alone(cli, deals, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(CannotRun, match="not empty"):
        cli("train", "headlines", deals, "-o", tmp_path)
    assert (tmp_path / "config.json").read_text() == "{}"


def test_a_training_that_learns_nothing_leaves_no_model(cli, tuned, deals, tmp_path):
    with pytest.raises(CannotRun, match="never fell"):
        cli(
            "train",
            "headlines",
            deals,
            "--model",
            tuned,
            "--learning-rate",
            50,
            "--headline-tokens",
            26,
            "-o",
            tmp_path,
        )
    assert not list(tmp_path.iterdir())
