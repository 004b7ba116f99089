"""Trains PreSumm to pick the sentences closest to a reference (variant A), or a story's first three (variant B)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from schemas.settings import Settings
from schemas.trained import Trained
from stream.feeds.fns import references_of
from workers.engine.checkpoint import quieten_transformers
from workers.extractors.presumm import PreSumm, Window, tensors_of, windows_of
from workers.loading import cannot_load

from .corpus import Corpus
from .fitting import Example, Outcome, Schedule, fit, training_device
from .headlines import target_headline
from .overlap import Grams, f1, grams_of, words_of

Variant = Literal["a", "b"]

_LABELLED = 3


@dataclass(frozen=True)
class Options:
    variant: Variant
    encoder: str
    positions: int = 1024
    epochs: float = 2
    learning_rate: float = 1e-4
    batch: int = 16


def train_presumm(corpus: Corpus, settings: Settings, options: Options, folder: Path) -> Outcome:
    device = training_device(settings)
    transformers.set_seed(corpus.seed)
    model, tokenizer = _new_presumm(options.encoder, options.positions)
    examples = list(_examples(corpus, settings, options, tokenizer))
    schedule = Schedule(options.epochs, options.learning_rate, options.batch, corpus.seed, warmup=0.1)
    record = Trained(kind="presumm", base=options.encoder, job="")
    return fit(model, tokenizer, record, examples, _collate, schedule, device, folder)


def closest_sentences(sentences: Sequence[str], reference: str) -> list[int]:
    """Greedily, for as long as another sentence raises the sum of ROUGE-1 and ROUGE-2."""
    words, wanted = [words_of(sentence) for sentence in sentences], words_of(reference)
    targets = [grams_of(wanted, n) for n in (1, 2)]
    grams = [[grams_of(own, n) for n in (1, 2)] for own in words]
    chosen, best = list[int](), 0.0
    held: list[Grams] = [Counter(), Counter()]
    for _ in range(min(_LABELLED, len(sentences))):
        scores = {
            index: sum(f1(so_far + more, target) for so_far, more, target in zip(held, own, targets, strict=True))
            for index, own in enumerate(grams)
            if index not in chosen
        }
        index = max(scores, key=scores.__getitem__)
        if scores[index] <= best:
            break
        chosen.append(index)
        best, held = scores[index], [so_far + more for so_far, more in zip(held, grams[index], strict=True)]
    return sorted(chosen)


def _examples(corpus: Corpus, settings: Settings, options: Options, tokenizer: Any) -> Iterator[tuple[float, Example]]:
    for sample in corpus.whole_stories(settings):
        sentences, story = sample.request.sentence_texts(), sample.request.story
        wanted = list(range(_LABELLED))
        if options.variant == "a":
            reference, *_ = references_of(sample.item) or [target_headline(story.headline, story.body)]
            wanted = closest_sentences(sentences, reference)
        if not wanted:
            corpus.left_out["with no word of a summary or headline"] += 1
            continue
        for window in windows_of(sentences, tokenizer, options.positions):
            labels = [float(window.first + index in wanted) for index in range(len(window.sentences))]
            tokens = [token for sentence in window.sentences for token in sentence]
            lengths = [len(sentence) for sentence in window.sentences]
            yield sample.lot, {"input_ids": tokens, "lengths": lengths, "first": window.first, "labels": labels}


def _collate(examples: list[Example]) -> dict[str, torch.Tensor]:
    windows = [
        Window([part.tolist() for part in torch.tensor(one["input_ids"]).split(one["lengths"])], one["first"])
        for one in examples
    ]
    return tensors_of(windows) | {"labels": pad_sequence([torch.tensor(one["labels"]) for one in examples], True)}


def _new_presumm(name: str, positions: int) -> tuple[PreSumm, Any]:
    quieten_transformers()
    try:
        if (family := transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).model_type) != "bert":
            raise ValueError(f"it is a {family} model")
        encoder, report = transformers.AutoModel.from_pretrained(
            name, dtype=torch.float32, add_pooling_layer=False, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("its weights are incomplete")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, split_special_tokens=True, trust_remote_code=False)
    except Exception as error:
        raise cannot_load(name, error, "Give --encoder a BERT checkpoint") from None
    weights, table = encoder.state_dict(), "embeddings.position_embeddings.weight"
    known = encoder.config.max_position_embeddings
    weights[table] = weights[table][torch.arange(positions) % known]  # Repeated, as in Longformer: neighbours stay so.
    encoder.config.max_position_embeddings = positions
    encoder.config.attention_probs_dropout_prob = 0.0  # With it, torch has no fused attention on a CPU.
    model = PreSumm(encoder.config)
    model.bert.load_state_dict(weights)
    return model, tokenizer
