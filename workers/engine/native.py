"""Our own generator: splits a batch among workspaces, and searches in each."""

import dataclasses
import logging
import math
import queue
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from .contract import Decoding, Hypotheses, Source
from .families import build_network, output_layer
from .graphs import CudaGraphs
from .head import Head
from .network import Network
from .operations import Operations
from .search import Markers, search
from .self_check import verify
from .workspace import Capture, Workspace, bytes_per_row

_CPU_ROWS = 48
_MOST_CPU_REPLICAS = 4  # More would mostly wait for the interpreter lock.
_MOST_GPU_ROWS = 2048
_GPU_BUFFER_SHARE = 0.35  # The rest is for activations and logits.

_log = logging.getLogger(__name__)


class NativeGenerator:
    """On a CPU, replicas that share the weights and split the cores beat one that uses them all, even for one story."""

    def __init__(self, model: Any, operations: Operations, decoding: Decoding, capture: Capture | None = None) -> None:
        settings = model.generation_config
        ends = settings.eos_token_id
        end = ends[0] if isinstance(ends, list) else ends
        self._markers = Markers(settings.decoder_start_token_id, end, settings.forced_bos_token_id)
        self._decoding, self._device = decoding, operations.device
        cores = torch.get_num_threads()
        with torch.inference_mode():
            network = build_network(model, operations, decoding)
            head = Head(*output_layer(model), decoding, operations)
            rows, self._replicas = _CPU_ROWS, min(cores, _MOST_CPU_REPLICAS)
            if self._device.type == "cuda":
                torch.cuda.set_device(self._device.index or 0)
                affordable = int(torch.cuda.mem_get_info()[0] * _GPU_BUFFER_SHARE) // bytes_per_row(network, decoding)
                rows, self._replicas, capture = min(affordable, _MOST_GPU_ROWS), 1, CudaGraphs()
            self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()
            for _ in range(self._replicas):
                space = _new_workspace(network, head, decoding, max(rows, *decoding.beam_widths), capture)
                self._rows = rows = space.rows
                self._idle.put(space)
        self.batch_rows = self._rows * self._replicas
        self._threads = ThreadPoolExecutor(self._replicas, "engine", self._prepare_thread, (cores // self._replicas,))

    def generate(self, sources: Sequence[Source], beams: int = 1) -> list[Hypotheses]:
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index].tokens))
        parts = math.ceil(len(order) / (self._rows // beams))
        parts = min(len(order), parts + -parts % self._replicas)
        shares = [order[part::parts] for part in range(parts)]  # Dealt like cards, so that all take as long.
        outputs = self._threads.map(lambda share: self._search([sources[index] for index in share], beams), shares)
        by_index = {
            i: one for share, many in zip(shares, outputs, strict=True) for i, one in zip(share, many, strict=True)
        }
        return [by_index[index] for index in range(len(sources))]

    @torch.inference_mode()
    def _search(self, sources: Sequence[Source], beams: int) -> list[Hypotheses]:
        space = self._idle.get()
        try:
            return search(space, sources, beams, self._markers, self._decoding)
        finally:
            self._idle.put(space)

    def _prepare_thread(self, cores: int) -> None:
        torch.get_num_threads()  # torch's lazy set-up of a thread would undo the next line.
        torch.set_num_threads(cores)
        if self._device.type == "cuda":
            torch.cuda.set_device(self._device.index or 0)


def _new_workspace(network: Network, head: Head, decoding: Decoding, rows: int, capture: Capture | None) -> Workspace:
    """With fewer rows if memory runs out, and on the plain path if the fast one fails its check."""
    while True:
        try:
            space = Workspace(network, head, decoding, rows, capture)
            if capture:
                verify(space, network, head, decoding)
            return space
        except torch.OutOfMemoryError:
            rows //= 2
            if rows < max(decoding.beam_widths):
                raise
        except Exception as error:
            if not capture:
                raise
            _log.error("using plain torch, which is slower, because the fast path failed: %s", error)
            plain = Operations(network.operations.device, network.operations.dtype)
            network, capture = dataclasses.replace(network, operations=plain), None
        space = None  # type: ignore[assignment]  # Frees its buffers before the next try.
