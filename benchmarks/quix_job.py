"""The whole job as one would build it from the peers: Quix Streams, sumy and CTranslate2, in batches.

It reads as much of each story as wiredesk does, with the same instruction. It has no fact check and no cache.
"""

import os
import sys

from ctranslate2 import Translator
from quixstreams import Application
from quixstreams.sinks import BatchingSink
from tokenizers import Tokenizer

from .sumy_parser import parse

broker, prefix, folder, tokenizer_file, instruction = sys.argv[1:]
tokenizer = Tokenizer.from_file(tokenizer_file)
suffix = tokenizer.encode(instruction).tokens
translator = Translator(folder, compute_type="int8", inter_threads=os.cpu_count(), intra_threads=1)
app = Application(
    broker,
    state_dir=folder,
    consumer_group=prefix,
    auto_offset_reset="earliest",
    commit_every=384,
    commit_interval=0.5,
    loglevel="ERROR",
)
raw, enriched = app.topic(f"{prefix}.raw"), app.topic(f"{prefix}.enriched")
producer = app.get_producer()


def lead(story):
    return story | {"summary": [str(sentence) for sentence in parse(story["body"]).sentences[:3]]}


def model_input(summary):
    return next((text for count in (1, 2) if len(text := " ".join(summary[:count])) >= 100), " ".join(summary))


class Headlines(BatchingSink):
    def flush(self):
        """Quix hands a sink one partition at a time; all of them together make a better batch."""
        stories = [item.value for batch in self._batches.values() for item in batch]
        self._batches.clear()
        encodings = tokenizer.encode_batch(
            [model_input(story["summary"]) for story in stories], add_special_tokens=False
        )
        sources = [encoding.tokens[:64] + suffix for encoding in encodings]
        results = translator.translate_batch(sources, max_batch_size=24, beam_size=1, max_decoding_length=24)
        for story, result in zip(stories, results, strict=True):
            headline = tokenizer.decode([tokenizer.token_to_id(piece) or 0 for piece in result.hypotheses[0]])
            producer.produce(enriched.name, enriched.serialize(value=story | {"headline": headline}).value, story["id"])
        producer.flush()

    def write(self, batch):
        raise NotImplementedError


app.dataframe(raw).apply(lead).sink(Headlines())
app.run()
