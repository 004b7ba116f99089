"""A PEGASUS that knows nothing yet, with a tokenizer learnt from the corpus."""

import io
import string
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import sentencepiece
import transformers

Size = Literal["tiny", "small", "base", "large"]

_MOST_TOKENIZER_SENTENCES = 1_000_000


class _Dimensions(NamedTuple):
    width: int
    layers: int
    heads: int
    vocabulary: int


_SIZES: dict[Size, _Dimensions] = {
    "tiny": _Dimensions(64, 1, 2, 1000),
    "small": _Dimensions(256, 2, 4, 4000),
    "base": _Dimensions(768, 12, 12, 96_000),  # These two are the paper's.
    "large": _Dimensions(1024, 16, 16, 96_000),
}


def new_pegasus(size: Size, sentences: Iterable[str], positions: int) -> tuple[Any, Any]:
    width, layers, heads, vocabulary = _SIZES[size]
    tokenizer = _learn_tokenizer(sentences, vocabulary)
    stack = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
    options: dict[str, Any] = {
        f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in stack.items()
    }
    config = transformers.PegasusConfig(
        vocab_size=len(tokenizer),
        d_model=width,
        max_position_embeddings=positions,
        activation_function="relu",
        scale_embedding=True,
        init_std=width**-0.5,  # Scaled, a word's vector is then as long as its position's.
        dropout=0.1 if size in ("base", "large") else 0.0,
        **options,
    )
    return transformers.PegasusForConditionalGeneration(config), tokenizer


def _learn_tokenizer(sentences: Iterable[str], pieces: int) -> Any:
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=written,
        vocab_size=pieces,
        hard_vocab_limit=False,  # A small corpus has fewer.
        input_sentence_size=_MOST_TOKENIZER_SENTENCES,
        shuffle_input_sentence=False,  # Resuming needs the same pieces again.
        character_coverage=0.99999,
        required_chars=string.ascii_letters + string.digits + string.punctuation,
        normalization_rule_name="identity",
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        control_symbols=["<mask_1>", "<mask_2>"],
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
    vocab = [(learnt.id_to_piece(number), learnt.get_score(number)) for number in range(len(learnt))]
    return transformers.PegasusTokenizer(vocab=vocab, offset=0)
