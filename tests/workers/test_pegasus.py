"""The production model's path, on its real tokenizer and configuration. The weights are random."""

import shutil

import pytest
import sentencepiece
from safetensors.torch import load_file, save_file

from schemas.settings import Settings
from stream.runtime.errors import CannotRun
from tests.support.commands import wiredesk
from tests.support.data import EXAMPLES, examples, json_lines
from tests.support.models import TINY, save_pegasus
from workers.headline_model import HeadlineModel

STORY = "Acme Plc said profit rose 12% to £4.1 million. Its shares gained in early trade."


@pytest.fixture(scope="module")
def checkpoint(data, tmp_path_factory):
    return save_pegasus(data / "pegasus", tmp_path_factory.mktemp("pegasus"), **TINY)


@pytest.fixture(scope="module")
def model(checkpoint):
    return load(checkpoint)


@pytest.fixture(scope="module")
def encode(checkpoint):
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(checkpoint / "spiece.model"))
    return lambda text: [token + 103 for token in pieces.encode(text)]  # PEGASUS reserves the first ids.


def load(folder, **settings):
    return HeadlineModel(Settings(model=str(folder), device="cpu", **settings))


def test_tokens_are_those_of_sentencepiece(model, encode):
    assert model.prompter.prompts([STORY])[0].source.tokens == [*encode(STORY), 1]


@pytest.mark.parametrize(
    "written", ["Acme profit rose 12%.<n>Its shares gained.", "Acme profit rose 12%. Its shares gai"]
)
def test_the_headline_is_the_first_sentence(model, encode, written):
    assert model.prompter.headline(encode(written)) == "Acme profit rose 12%."


def test_input_far_past_512_positions_is_cut(model):
    (prompt,) = model.prompter.prompts([STORY * 200])
    assert len(prompt.source.tokens) <= 512
    assert len(model.generate([prompt], 1)) == 1


def test_other_weights_or_settings_never_share_a_cache_entry(model, checkpoint, tmp_path):
    retrained = shutil.copytree(checkpoint, tmp_path / "retrained")
    same_key = load(retrained).cache_key(STORY)
    weights = load_file(checkpoint / "model.safetensors")
    weights["final_logits_bias"] += 1
    save_file(weights, retrained / "model.safetensors")
    others = [load(retrained), load(checkpoint, beams=2)]
    assert model.cache_key(STORY) == same_key
    assert len({same_key, model.cache_key(STORY + " "), *(other.cache_key(STORY) for other in others)}) == 4


def test_a_checkpoint_with_missing_weights_is_refused(checkpoint, tmp_path):
    broken = shutil.copytree(checkpoint, tmp_path / "broken")
    weights = load_file(checkpoint / "model.safetensors")
    del weights["model.decoder.layers.1.fc1.weight"]
    save_file(weights, broken / "model.safetensors")
    with pytest.raises(CannotRun, match=r"lack 1 tensors.*preset: pegasus, base, small"):
        load(broken)


def test_a_checkpoint_with_no_tokenizer_is_refused(checkpoint, tmp_path):
    broken = shutil.copytree(checkpoint, tmp_path / "broken", ignore=shutil.ignore_patterns("spiece.model"))
    with pytest.raises(CannotRun, match="cannot load the model"):
        load(broken)


def test_a_full_size_checkpoint_runs_through_the_whole_pipeline(data, tmp_path):
    folder = save_pegasus(data / "pegasus", tmp_path / "full")
    try:
        result = wiredesk("run", EXAMPLES, "--model", folder)
    finally:
        shutil.rmtree(folder)
    assert result.returncode == 0, result.stderr
    records = json_lines(result.stdout)
    assert [record["id"] for record in records] == [story["id"] for story in examples()]
    assert sum(record["model"] == str(folder) for record in records) > 20
    assert not any("<n>" in (record["headline"] or "") for record in records)
