"""PEGASUS-large's dimensions with random weights: wiredesk's engine beside transformers and CTranslate2.

It downloads nothing, and needs of this project only the engine. Every output is exactly 15 tokens long.
`--smoke` runs a tiny model on the CPU, to check this script and not to measure anything.
"""

import random
import statistics
import sys
import tempfile

import torch
import transformers

from .generators import with_ctranslate2, with_transformers, with_wiredesk
from .harness import in_own_process, seconds, show

SOURCE, TARGET = 70, 15
transformers.logging.set_verbosity_error()


class Bench:
    def __init__(self, smoke):
        self.device = torch.device("cpu" if smoke else "cuda")
        self.batches, stories = ((4,), 8) if smoke else ((256, 1024, 4096), 8192)
        width, layers, vocabulary = (64, 1, 200) if smoke else (1024, 16, 96103)
        sizes = {"layers": layers, "attention_heads": 16, "ffn_dim": 4 * width}
        config = transformers.PegasusConfig(
            **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
            vocab_size=vocabulary,
            d_model=width,
            max_position_embeddings=512,
            activation_function="relu",
            scale_embedding=True,
            forced_eos_token_id=None,
        )
        torch.manual_seed(0)
        self.model = transformers.PegasusForConditionalGeneration(config).eval()
        self.model.final_logits_bias[0, config.eos_token_id] = -1e4
        rng = random.Random(0)
        # The mean and spread, in tokens, of the lead sentences of Reuters-21578.
        lengths = {"70 tokens": [SOURCE] * stories, "real lengths": [rng.gauss(37, 9) for _ in range(stories)]}
        self.workloads = {
            name: [
                [rng.randrange(110, vocabulary) for _ in range(min(SOURCE, max(10, round(length))))] for length in each
            ]
            for name, each in lengths.items()
        }

    def measure(self, generators):
        """`generators(beams)` yields the contender at each of its settings; the best of them counts."""
        figures = {}
        for beams in (1, 4):
            for generate in generators(beams):
                for name, sources in self.workloads.items():
                    sources = sources[: len(sources) // beams]
                    try:
                        assert min(map(len, generate(sources))) >= TARGET
                        rate = len(sources) / seconds(generate, sources)
                    except RuntimeError as error:
                        if "out of memory" not in str(error).lower():
                            raise
                        continue
                    key = f"{name}, {beams} beams, stories/s"
                    figures[key] = max(rate, figures.get(key, 0))
                if beams == 1:
                    lone = [seconds(generate, self.workloads["70 tokens"][:1]) for _ in range(9)]
                    figures["one story ms"] = min(statistics.median(lone) * 1000, figures.get("one story ms", 1e9))
        return figures


def transformers_generate(smoke):
    bench = Bench(smoke)
    model = bench.model.to(bench.device, torch.bfloat16)
    return bench.measure(
        lambda beams: (
            with_transformers(model, batch // beams, max_new_tokens=TARGET, num_beams=beams) for batch in bench.batches
        )
    )


def ctranslate2(smoke):
    from ctranslate2 import Translator
    from ctranslate2.converters.transformers import PegasusLoader

    bench = Bench(smoke)
    pieces = ["<s>", "</s>", "<unk>", *map(str, range(3, bench.model.config.vocab_size))]
    bench.model.config.normalize_before, bench.model.config.normalize_embedding = True, False
    spec = PegasusLoader().get_model_spec(bench.model)
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.validate()
    spec.optimize()

    def generators(beams):
        for compute_type, replicas in (
            [("float32", 1)] if smoke else [("float16", 1), ("float16", 4), ("int8_float16", 4)]
        ):
            translator = Translator(folder, bench.device.type, compute_type=compute_type, inter_threads=replicas)
            for batch in bench.batches[:2]:
                lengths = {"min_decoding_length": TARGET, "max_decoding_length": TARGET}
                yield with_ctranslate2(translator, pieces, batch // beams, beam_size=beams, **lengths)

    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return bench.measure(generators)


def engine(smoke):
    from workers.engine.contract import Decoding
    from workers.engine.devices import fastest_operations
    from workers.engine.native import NativeGenerator

    bench = Bench(smoke)
    generator = NativeGenerator(bench.model, fastest_operations(bench.device), Decoding(SOURCE, TARGET, (1, 4)))
    return bench.measure(lambda beams: [with_wiredesk(generator, beams)])


if __name__ == "__main__":
    smoke = "--smoke" in sys.argv
    if not (smoke or torch.cuda.is_available()):
        sys.exit("torch sees no GPU")
    print("smoke test" if smoke else torch.cuda.get_device_name())
    results = [
        show(name, in_own_process("gpu", name, smoke)) for name in ("engine", "transformers_generate", "ctranslate2")
    ]
    sys.exit(any("failed with status" in result for result in results))
