"""ProphetNet's tokenizer exists only in Python, without the offsets that cutting a story needs."""

from typing import Any

import tokenizers
from transformers import PreTrainedTokenizerFast


def with_offsets(tokenizer: Any) -> Any:
    """The same tokenizer on the `tokenizers` library."""
    if hasattr(tokenizer, "backend_tokenizer"):
        return tokenizer
    if not hasattr(tokenizer, "wordpiece_tokenizer"):
        raise ValueError(f"{type(tokenizer).__name__} is not supported: it gives no offsets")
    backend = tokenizers.Tokenizer(tokenizers.models.WordPiece(tokenizer.get_vocab(), unk_token=tokenizer.unk_token))
    backend.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=tokenizer.basic_tokenizer.do_lower_case)
    backend.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    backend.decoder = tokenizers.decoders.WordPiece()
    end = tokenizer.sep_token
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        single=f"$A {end}", special_tokens=[(end, tokenizer.sep_token_id)]
    )
    return PreTrainedTokenizerFast(tokenizer_object=backend, **tokenizer.special_tokens_map)
