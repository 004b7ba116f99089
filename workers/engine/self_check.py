"""Checks a workspace's recorded graphs and fused kernels against plain torch."""

import dataclasses

import torch

from .contract import Decoding, Source
from .head import Head
from .network import Network
from .operations import Operations
from .workspace import Workspace

_STEPS = 3
_TOLERANCE = 0.1  # Relative. Rounding in bfloat16 gives a few hundredths; a wrong kernel gives about 1.


def verify(space: Workspace, network: Network, head: Head, decoding: Decoding) -> None:
    """Raises if the logits of a sample differ."""
    beams, vocabulary = decoding.beam_widths[-1], len(network.decoder.embeddings)
    stories = min(3, space.rows // beams)
    operations = Operations(network.operations.device, network.operations.dtype)
    plain = Workspace(dataclasses.replace(network, operations=operations), head, decoding, stories * beams, None)
    random = torch.Generator().manual_seed(0)
    lengths = [max(1, decoding.max_source_tokens // divisor) for divisor in range(1, stories + 1)]
    sources = [Source(torch.randint(vocabulary, (length,), generator=random).tolist()) for length in lengths]
    for width in decoding.beam_widths:
        space.start(sources)
        plain.start(sources)
        for position in range(min(_STEPS, decoding.max_new_tokens)):
            tokens = torch.randint(vocabulary, (stories, width), generator=random).to(space.device)
            expected = plain.step(tokens, position)
            allowed = expected.isfinite()
            difference = space.step(tokens, position)[..., : expected.shape[-1]][allowed] - expected[allowed]
            error = float(difference.norm() / (expected[allowed] - expected[allowed].mean()).norm())
            if not error < _TOLERANCE:
                raise ArithmeticError(f"its logits differ from plain torch's by {error:.2f} of their spread")
