"""Checkpoints that go through transformers' `generate`, from their files to records. The weights are random."""

import string

import pytest
import transformers

from schemas.settings import Settings
from stream.feeds.files import Inputs
from tests.support.data import EXAMPLES
from tests.support.models import CONFIGS, TINY, random_model
from wiredesk.local.summarize import summarize
from workers.headline_model import HeadlineModel
from workers.models import Models


@pytest.fixture
def prophetnet(tmp_path):
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[SEP]", "[MASK]", "[X_SEP]", *letters, *".,-':;", *(f"##{one}" for one in letters)]
    (tmp_path / "prophetnet.tokenizer").write_text("\n".join(pieces))
    random_model(CONFIGS["prophetnet"]()).save_pretrained(tmp_path)
    return tmp_path


@pytest.fixture
def pegasus_x(data, tmp_path):
    random_model(transformers.PegasusXConfig(**TINY, block_size=8, num_global_tokens=4)).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(data / "pegasus").save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.parametrize("family", ["prophetnet", "pegasus_x"])
def test_it_reads_its_own_tokens_and_gives_records(family, request):
    folder = str(request.getfixturevalue(family))
    settings, text = Settings(model=folder, device="cpu"), "Acme's café made £4.1 million."
    model = HeadlineModel(settings)
    assert (
        model.prompter.prompts([text])[0].source.tokens
        == transformers.AutoTokenizer.from_pretrained(folder)(text).input_ids
    )
    records = list(summarize(list(Inputs([EXAMPLES], settings))[:2], settings, Models(model, None)))
    assert [(record.id, record.model) for record in records] == [("halvern-q3", folder), ("norvale-bid", folder)]
