"""Maps the modules of each Hugging Face model family onto our one network."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .contract import Decoding
from .network import CrossAttention, FeedForward, Network, SelfAttention, Stack
from .operations import ACTIVATIONS, Dense, Norm, Operations


def is_native(config: Any) -> bool:
    return config.model_type in _FAMILIES and _activation_name(config) in ACTIVATIONS


def build_network(model: Any, operations: Operations, decoding: Decoding) -> Network:
    return _FAMILIES[model.config.model_type](model, _Parts(operations), decoding)


def output_layer(model: Any) -> tuple[Tensor, Tensor]:
    """The weight [vocabulary, width] and bias [vocabulary] that turn hidden states into logits."""
    weight = model.lm_head.weight.detach()
    if model.config.model_type != "t5":
        return weight, model.final_logits_bias[0]
    scaled = weight * model.config.d_model**-0.5 if model.config.scale_decoder_outputs else weight
    return scaled, torch.zeros(len(weight))


def _activation_name(config: Any) -> str:
    return str(config.dense_act_fn if config.model_type == "t5" else config.activation_function)


def _side_by_side(linears: Sequence[Any]) -> tuple[Tensor, Tensor | None]:
    if len(linears) == 1:
        return linears[0].weight, linears[0].bias
    bias = None if linears[0].bias is None else torch.cat([linear.bias for linear in linears])
    return torch.cat([linear.weight for linear in linears]), bias


class _Parts:
    """Converts modules to the chosen operations."""

    def __init__(self, operations: Operations) -> None:
        self.operations = operations
        self._tables: dict[int, Tensor] = {}
        self.place = operations.place

    def fuse(self, *linears: Any) -> Dense:
        return self.operations.dense(*_side_by_side(linears))

    def activated(self, config: Any, *linears: Any) -> Dense:
        """Of two layers, the first is the gate."""
        return self.operations.activated_dense(*_side_by_side(linears), _activation_name(config), len(linears) == 2)

    def norm(self, module: Any) -> Norm:
        if isinstance(module, torch.nn.LayerNorm):
            return Norm(self.place(module.weight), self.place(module.bias), module.eps)
        return Norm(self.place(module.weight), None, module.variance_epsilon)

    def embeddings(self, module: Any) -> Tensor:
        """Encoder and decoder usually share their table, and then share our copy too."""
        address = module.weight.data_ptr()
        if address not in self._tables:
            self._tables[address] = self.place(module.weight, self.operations.storage_dtype)
        return self._tables[address]

    def attention_bias(self, bias: Tensor, causal: bool) -> Tensor:
        return self.place(bias + torch.full(bias.shape[1:], -torch.inf).triu(1) if causal else bias)


def _bart_or_pegasus(model: Any, parts: _Parts, decoding: Decoding) -> Network:
    config, post_norm = model.config, model.config.model_type == "bart"
    cross_attention: list[CrossAttention] = []

    def convert(stack: Any, length: int, is_decoder: bool) -> Stack:
        names = ["self_attn_layer_norm", *["encoder_attn_layer_norm"] * is_decoder, "final_layer_norm"]
        modules = [getattr(layer, name) for layer in stack.layers for name in names]
        norms = map(parts.norm, [stack.layernorm_embedding, *modules] if post_norm else [*modules, stack.layer_norm])
        first_norm, attention, feed_forward = next(norms), [], []
        for layer in stack.layers:
            own = layer.self_attn
            attention.append(
                SelfAttention(parts.fuse(own.q_proj, own.k_proj, own.v_proj), parts.fuse(own.out_proj), next(norms))
            )
            if is_decoder:
                cross = layer.encoder_attn
                queries, keys_values = parts.fuse(cross.q_proj), parts.fuse(cross.k_proj, cross.v_proj)
                cross_attention.append(CrossAttention(queries, keys_values, parts.fuse(cross.out_proj), next(norms)))
            feed_forward.append(FeedForward(parts.activated(config, layer.fc1), parts.fuse(layer.fc2), next(norms)))
        offset = getattr(stack.embed_positions, "offset", 0)  # BART leaves its first two positions unused.
        return Stack(
            parts.embeddings(stack.embed_tokens),
            config.d_model**0.5 if config.scale_embedding else 1.0,
            parts.place(stack.embed_positions.weight[offset : offset + length]),
            parts.attention_bias(torch.zeros(1, length, length), is_decoder),
            first_norm,
            attention,
            feed_forward,
        )

    encoder = convert(model.model.encoder, decoding.max_source_tokens, is_decoder=False)
    decoder = convert(model.model.decoder, decoding.max_new_tokens, is_decoder=True)
    heads = config.decoder_attention_heads
    head_width = config.d_model // heads
    return Network(parts.operations, encoder, decoder, cross_attention, heads, head_width, head_width**-0.5, post_norm)


def _t5(model: Any, parts: _Parts, decoding: Decoding) -> Network:
    config = model.config
    cross_attention: list[CrossAttention] = []

    def convert(stack: Any, length: int, is_decoder: bool) -> Stack:
        modules = [part.layer_norm for block in stack.block for part in block.layer]
        norms = map(parts.norm, [*modules, stack.final_layer_norm])
        first_norm, attention, feed_forward = next(norms), [], []
        for block in stack.block:
            own, dense = block.layer[0].SelfAttention, block.layer[-1].DenseReluDense
            attention.append(SelfAttention(parts.fuse(own.q, own.k, own.v), parts.fuse(own.o), next(norms)))
            if is_decoder:
                cross = block.layer[1].EncDecAttention
                queries, keys_values = parts.fuse(cross.q), parts.fuse(cross.k, cross.v)
                cross_attention.append(CrossAttention(queries, keys_values, parts.fuse(cross.o), next(norms)))
            up = parts.activated(config, *([dense.wi_0, dense.wi_1] if config.is_gated_act else [dense.wi]))
            feed_forward.append(FeedForward(up, parts.fuse(dense.wo), next(norms)))
        relative_bias = stack.block[0].layer[0].SelfAttention.compute_bias(length, length)[0]
        return Stack(
            parts.embeddings(stack.embed_tokens),
            1.0,
            parts.place(torch.zeros(length, config.d_model)),
            parts.attention_bias(relative_bias.contiguous(), is_decoder),
            first_norm,
            attention,
            feed_forward,
        )

    encoder = convert(model.encoder, decoding.max_source_tokens, is_decoder=False)
    decoder = convert(model.decoder, decoding.max_new_tokens, is_decoder=True)
    return Network(
        parts.operations, encoder, decoder, cross_attention, config.num_heads, config.d_kv, 1.0, post_norm=False
    )


_FAMILIES: dict[str, Callable[[Any, _Parts, Decoding], Network]] = {
    "bart": _bart_or_pegasus,
    "pegasus": _bart_or_pegasus,
    "t5": _t5,
}
