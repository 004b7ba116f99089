"""flan-t5-base on the CPU: wiredesk beside transformers and CTranslate2, on the same stories and prompts.

Each peer first tries its settings on a part of the stories. Loading and warming up are not timed.
"""

import json
import os
import statistics
import tempfile

import psutil
import torch
import transformers

from schemas.settings import PRESETS, Settings
from tests.support.data import headline_corpus
from tests.support.stories import request_for
from workers.prompting import RECIPES, Prompter

from .generators import with_ctranslate2, with_transformers, with_wiredesk
from .harness import in_own_process, rouge1, seconds, show

MODEL, RECIPE, CORES = PRESETS["base"], RECIPES["t5"], os.cpu_count()
LONE_STORIES = 15
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Workload:
    def __init__(self):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
        self.prompter = Prompter(self.tokenizer, RECIPE, None)
        inputs = [
            (row, self.prompter.input_text(request_for(body=row["body"]))) for row in headline_corpus("test")[::8]
        ]
        self.rows = [row for row, text in inputs if text]
        self.prompts = self.prompter.prompts([text for _, text in inputs if text])
        self.sources = [list(prompt.source.tokens) for prompt in self.prompts]

    def best_of(self, candidates, trial_stories):
        """`candidates` maps the name of some settings to a function that sets them up."""
        trials, lone = {}, {}
        for name, set_up in candidates.items():
            generate = set_up()
            generate(self.sources[:8])
            trials[name] = seconds(generate, self.sources[:trial_stories]) if len(candidates) > 1 else 0
            lone[name] = statistics.median(seconds(generate, [source]) for source in self.sources[:LONE_STORIES])
        best, outputs = min(trials, key=trials.get), []
        generate = candidates[best]()
        generate(self.sources[:trial_stories])
        elapsed = seconds(lambda: outputs.extend(generate(self.sources)))
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return self.figures(elapsed, min(lone.values()), texts) | {"settings": best}

    def figures(self, elapsed, lone, texts):
        references = [row["headline"] for row in self.rows]
        return {"stories/s": len(texts) / elapsed, "one story ms": lone * 1000, "ROUGE-1": rouge1(references, texts)}


def convert_for_ctranslate2(folder):
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(MODEL).convert(folder, quantization="int8", force=True)
    return {}


def transformers_generate(dtype):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=dtype)

    def set_up(batch):
        return with_transformers(model, batch, max_new_tokens=RECIPE.headline_tokens)

    return Workload().best_of({f"batch {batch}": lambda batch=batch: set_up(batch) for batch in (32, 96)}, 96)


def ctranslate2(folder):
    from ctranslate2 import Translator

    work = Workload()
    pieces = work.tokenizer.convert_ids_to_tokens(range(len(work.tokenizer)))

    def set_up(replicas, batch):
        translator = Translator(folder, compute_type="int8", inter_threads=replicas, intra_threads=CORES // replicas)
        return with_ctranslate2(translator, pieces, batch, beam_size=1, max_decoding_length=RECIPE.headline_tokens)

    settings = [(1, 64), (CORES, 12), (CORES, 24), (CORES, 48)]
    return work.best_of(
        {f"int8, {one[0]} replicas, batch {one[1]}": lambda one=one: set_up(*one) for one in settings}, 192
    )


def engine():
    """The peers' job exactly: greedy, over the whole vocabulary."""
    from workers.engine.checkpoint import Checkpoint
    from workers.engine.contract import Decoding
    from workers.engine.devices import fastest_operations

    work = Workload()
    decoding = Decoding(work.prompter.longest_source, RECIPE.headline_tokens)
    generator = Checkpoint.open(MODEL).generator(fastest_operations(torch.device("cpu")), decoding)
    return work.best_of({"int8": lambda: with_wiredesk(generator)}, 192)


def summarize(precision):
    """The product's job: from JSON to records, with cleaning, the fact check and its second tries."""
    from stream.feeds.items import Item
    from wiredesk.local.summarize import summarize
    from workers.models import Models

    work, settings = Workload(), Settings(model="base", device="cpu", precision=precision)
    model, records = Models.load(settings), []
    items = [Item("", b"", json.dumps({"body": row["body"]}).encode(), b"") for row in work.rows]
    list(summarize(items[:192] if precision == "auto" else [], settings, model))
    elapsed = seconds(lambda: records.extend(summarize(items, settings, model)))
    lone = statistics.median(
        seconds(lambda one: list(summarize([one], settings, model)), item) for item in items[:LONE_STORIES]
    )
    memory = {"resident MB": psutil.Process().memory_info().rss >> 20}
    return work.figures(elapsed, lone, [record.headline for record in records]) | memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as converted:
        in_own_process("engine", "convert_for_ctranslate2", converted)
        for dtype in ("float32", "bfloat16"):
            show(f"transformers in {dtype}", in_own_process("engine", "transformers_generate", dtype))
        show("CTranslate2", in_own_process("engine", "ctranslate2", converted))
    show("wiredesk's engine", in_own_process("engine", "engine"))
    show("wiredesk summarize", in_own_process("engine", "summarize", "auto"))
    show("wiredesk summarize in float32", in_own_process("engine", "summarize", "float32"))
