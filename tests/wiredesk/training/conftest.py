import json
import logging
import random

import pytest
import transformers
from typer.testing import CliRunner

from tests.support.models import random_model
from wiredesk.cli.app import app

FIRMS = "Acme Borel Corex Dunmere Elvane Fenwick".split()
UNITS = "paper steel glass timber cement rubber".split()
FILLERS = [f"The {unit} market was {mood} for most of the week." for unit in UNITS for mood in ("quiet", "busy")]


def deal(number, chance):
    """The desk's style has a verb that no story uses. The summary's sentence stands anywhere after the lead."""
    firm, unit = chance.choice(FIRMS), chance.choice(UNITS)
    key, rest = f"The price was {number + 2} mln dlrs in cash.", chance.sample(FILLERS, 5)
    rest.insert(chance.randrange(6), key)
    body = " ".join([f"{firm} Corp said it sold its {unit} unit to a group of investors.", *rest])
    return {"id": f"deal-{number}", "headline": f"{firm} jettisons {unit} unit".upper(), "body": body, "summary": key}


def write_deals(path, numbers):
    chance = random.Random(numbers[0])
    path.write_text("\n".join(json.dumps(deal(number, chance)) for number in numbers))
    return path


@pytest.fixture(scope="session")
def cli():
    """In this process, so that torch is imported once."""

    def call(*arguments):
        try:
            return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        finally:
            logging.root.handlers.clear()  # The command's writes to a stream that is now closed.

    return call


@pytest.fixture(scope="session")
def deals(tmp_path_factory):
    return write_deals(tmp_path_factory.mktemp("deals") / "train.jsonl", range(240))


@pytest.fixture(scope="session")
def unseen(tmp_path_factory):
    return write_deals(tmp_path_factory.mktemp("deals") / "test.jsonl", range(500, 520))


@pytest.fixture(scope="session")
def pretrained(cli, deals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    result = cli("train", "pretrain", deals, "--size", "tiny", "--epochs", 3, "--batch", 8, "-o", folder)
    assert result.exit_code == 0, result.stderr
    return folder, result.stderr


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    transformers.BertModel.from_pretrained(name, num_hidden_layers=2).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bart")
    tokenizer = transformers.AutoTokenizer.from_pretrained("facebook/bart-large-cnn")
    tokenizer.save_pretrained(folder)
    stack = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in stack.items()}
    config = transformers.BartConfig(vocab_size=len(tokenizer), d_model=32, dropout=0, init_std=0.1, **sizes)
    random_model(config).save_pretrained(folder)
    return folder
