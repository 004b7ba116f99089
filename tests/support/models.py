"""Random models. Their biases and norms are perturbed: at 0 and 1, as they start, a mix-up would not show."""

import json
import shutil

import torch
import transformers

TINY = {
    "d_model": 64,
    "encoder_layers": 2,
    "decoder_layers": 3,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 96,
    "decoder_ffn_dim": 96,
    "init_std": 0.25,
}
_SHARED = {"vocab_size": 90, "forced_eos_token_id": None}
CONFIGS = {
    "pegasus": lambda: transformers.PegasusConfig(**TINY, **_SHARED, scale_embedding=True, activation_function="relu"),
    "bart": lambda: transformers.BartConfig(**TINY, **_SHARED),
    "t5": lambda: transformers.T5Config(
        vocab_size=90, d_model=64, d_kv=8, d_ff=96, num_layers=2, num_heads=4, decoder_start_token_id=0
    ),
    "pegasus_x": lambda: transformers.PegasusXConfig(**TINY, **_SHARED, block_size=8, num_global_tokens=4),
    "prophetnet": lambda: transformers.ProphetNetConfig(
        vocab_size=90,
        hidden_size=32,
        encoder_ffn_dim=48,
        decoder_ffn_dim=48,
        num_encoder_layers=1,
        num_decoder_layers=1,
        num_encoder_attention_heads=2,
        num_decoder_attention_heads=2,
        init_std=0.25,
    ),
}


@torch.no_grad()
def random_model(config):
    torch.manual_seed(7)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        if name.endswith("bias") or "norm" in name:
            tensor.add_(torch.randn_like(tensor), alpha=0.1)
    return model


def save_pegasus(source, folder, **sizes):
    """A checkpoint with the real tokenizer, and with only the files that the hub's has."""
    config = json.loads((source / "config.json").read_text()) | sizes
    random_model(transformers.PegasusConfig.from_dict(dict(config))).save_pretrained(folder)
    (folder / "generation_config.json").unlink(missing_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    for name in ("spiece.model", "tokenizer_config.json"):
        shutil.copyfile(source / name, folder / name)
    assert len(list(folder.iterdir())) == 4
    return folder
