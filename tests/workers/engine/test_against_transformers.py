import functools
import random

import pytest
import torch
import transformers
from torch.fx.experimental.proxy_tensor import make_fx

from tests.support.data import examples
from tests.support.models import CONFIGS, random_model
from workers.engine.contract import Decoding, OwnToken, Source
from workers.engine.devices import fastest_operations
from workers.engine.families import build_network, output_layer
from workers.engine.generic import GenericGenerator
from workers.engine.halving import HalvingGenerator
from workers.engine.head import Head
from workers.engine.native import NativeGenerator
from workers.engine.operations import Operations
from workers.engine.workspace import Workspace

FLOAT32 = Operations(torch.device("cpu"))
NATIVE = ["pegasus", "bart", "t5", "flan-t5-small"]
STEPS = 14


@functools.cache
def model_and_sources(name):
    if name == "flan-t5-small":
        tokenizer = transformers.AutoTokenizer.from_pretrained(f"google/{name}")
        bodies = [story["body"][: 60 + 12 * n] for n, story in enumerate(examples()[:10]) if "body" in story]
        sources = [Source(tokenizer(f"{body} What is a good title?").input_ids) for body in bodies]
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(f"google/{name}"), sources
    model, rng = random_model(CONFIGS[name]()), random.Random(1)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias[0, model.config.eos_token_id] += 4.5  # So that stories end at different steps.
    if name == "bart":
        model.generation_config.forced_bos_token_id = 0
    return model, [Source([rng.randrange(4, 90) for _ in range(rng.randint(3, 40))]) for _ in range(13)]


def expected(model, source, beams, length_penalty=1.0, allowed=None):
    options = {"length_penalty": length_penalty} if beams > 1 else {}
    if allowed:
        options |= {"prefix_allowed_tokens_fn": lambda _, past: source.allowed_after(int(past[-1]), allowed)}
    rows = model.generate(
        torch.tensor([source.tokens]), max_new_tokens=STEPS, num_beams=beams, num_return_sequences=beams, **options
    )
    end = model.config.eos_token_id
    return [row[: row.index(end) + 1] if end in row else row for row in rows[:, 1:].tolist()]


@pytest.mark.parametrize("name", NATIVE)
@torch.inference_mode()
def test_logits_match(name):
    model, sources = model_and_sources(name)
    decoding = Decoding(80, STEPS)
    head = Head(*output_layer(model), decoding, FLOAT32)
    space = Workspace(build_network(model, FLOAT32, decoding), head, decoding, 16, None)
    targets = torch.randint(4, 90, (len(sources), STEPS), generator=torch.Generator().manual_seed(0))
    space.start(sources)
    ours = torch.cat([space.step(targets[:, [step]], step) for step in range(STEPS)], 1)
    for source, target, logits in zip(sources, targets, ours, strict=True):
        theirs = model(torch.tensor([source.tokens]), decoder_input_ids=target[None]).logits[0]
        torch.testing.assert_close(logits[:, : theirs.shape[1]], theirs, atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize(("beams", "length_penalty"), [(1, 1.0), (4, 1.0), (3, 0.6)])
@pytest.mark.parametrize("name", NATIVE)
def test_a_batch_gives_the_tokens_that_transformers_gives_each_story_alone(name, beams, length_penalty):
    model, sources = model_and_sources(name)
    generator = NativeGenerator(model, FLOAT32, Decoding(80, STEPS, (beams,), length_penalty))
    ours = generator.generate(sources, beams)
    assert ours == [expected(model, source, beams, length_penalty) for source in sources]
    assert ours[:3] == [generator.generate([source], beams)[0] for source in sources[:3]]
    if name != "t5":
        assert len({len(tokens) for story in ours for tokens in story}) > 1, "nothing ended early"


def restricted(sources):
    """Each story's tokens above 19 become words of two pieces, of which every other one must be finished."""

    def words(tokens):
        own = sorted(set(tokens) - set(range(20)))
        for start, end in zip(own[::2], own[1::2], strict=False):
            yield from (OwnToken(start), OwnToken(end, start, binding=start % 2 == 0))

    return list(range(20)), [Source(source.tokens, list(words(source.tokens))) for source in sources]


@pytest.mark.parametrize("kind", [NativeGenerator, GenericGenerator])
def test_a_story_writes_only_general_tokens_and_its_own(kind):
    model, sources = model_and_sources("pegasus")
    general, sources = restricted(sources)
    ours = kind(model, FLOAT32, Decoding(40, STEPS, (1,), 1.0, general, 40)).generate(sources)
    assert ours == [expected(model, source, 1, allowed=general) for source in sources]


@pytest.mark.parametrize("beams", [1, 3])
def test_recorded_calls_on_fixed_sizes_give_the_same_tokens(beams, caplog):
    """Like a CUDA graph, a trace replays fixed operations on fixed buffers, and refuses to read a tensor's value."""
    model, sources = model_and_sources("pegasus")
    general, sources = restricted(sources)
    decoding = Decoding(40, STEPS, (beams,), 1.0, general, 40)
    recorded = NativeGenerator(model, FLOAT32, decoding, capture=lambda function: make_fx(lambda: function())())
    assert not caplog.records, "it fell back to the plain path"
    plain = NativeGenerator(model, FLOAT32, decoding)
    for batch in (sources * 7, sources[:1], sources[4:7]):
        assert recorded.generate(batch, beams) == plain.generate(batch, beams)


@pytest.mark.parametrize("name", ["pegasus_x", "prophetnet"])
def test_other_families_go_through_generate(name):
    model, sources = model_and_sources(name)
    same_length = [Source((source.tokens * 8)[:16]) for source in sources[:4]]
    ours = GenericGenerator(model, FLOAT32, Decoding(40, STEPS)).generate(same_length, 2)
    assert ours == [expected(model, source, 2) for source in same_length]


@pytest.mark.parametrize("operations", [fastest_operations(FLOAT32.device), Operations(FLOAT32.device, torch.bfloat16)])
def test_lower_precision_mostly_writes_what_float32_does(operations):
    model, sources = model_and_sources("flan-t5-small")
    exact = NativeGenerator(model, FLOAT32, Decoding(80, STEPS)).generate(sources)
    rounded = NativeGenerator(model, operations, Decoding(80, STEPS)).generate(sources)
    assert sum(one[0][:3] == other[0][:3] for one, other in zip(exact, rounded, strict=True)) >= len(sources) - 2


def test_a_fast_path_that_is_wrong_gives_way_to_the_plain_one(caplog):
    class Wrong(Operations):
        def attend(self, queries, keys_values, bias, scale):
            return super().attend(queries, keys_values.flip(0), bias, scale)

    model, sources = model_and_sources("pegasus")
    generator = NativeGenerator(model, Wrong(FLOAT32.device), Decoding(40, STEPS), capture=lambda function: function)
    assert "the fast path failed: its logits differ" in caplog.text
    assert generator.generate(sources) == [expected(model, source, 1) for source in sources]


def test_running_out_of_memory_halves_the_batch_and_loses_nothing():
    model, sources = model_and_sources("pegasus")
    sizes = []

    class Cramped(NativeGenerator):
        def generate(self, sources, beams):
            sizes.append(len(sources))
            if len(sources) > 4:
                raise torch.OutOfMemoryError
            return super().generate(sources, beams)

    generator = HalvingGenerator(Cramped(model, FLOAT32, Decoding(40, STEPS)))
    assert generator.generate(sources) == [expected(model, source, 1) for source in sources]
    assert sizes == [13, 6, 3, 3, 3, 3, 1]
