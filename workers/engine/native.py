"""Our own generator: splits a batch among workspaces, and searches in each."""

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
from .operations import Precision
from .search import Markers, search
from .workspace import Capture, Workspace, bytes_per_row

_CPU_ROWS = 32
_MOST_CPU_REPLICAS = 4  # More would mostly wait for the interpreter lock.
_MOST_GPU_ROWS = 1024
_GPU_BUFFER_SHARE = 0.35  # The rest is for activations and logits.
_FEWEST_STORIES_TO_SPLIT = 4


class NativeGenerator:
    """On a CPU, replicas that share the weights and split the cores beat one that uses them all."""

    def __init__(self, model: Any, precision: Precision, decoding: Decoding, capture: Capture | None = None) -> None:
        settings = model.generation_config
        ends = settings.eos_token_id
        end = ends[0] if isinstance(ends, list) else ends
        self._markers = Markers(settings.decoder_start_token_id, end, settings.forced_bos_token_id)
        self._decoding, self._device = decoding, precision.device
        cores = torch.get_num_threads()
        with torch.inference_mode():
            network = build_network(model, precision, decoding)
            head = Head(*output_layer(model), decoding, precision)
            rows, self._replicas = _CPU_ROWS, min(cores, _MOST_CPU_REPLICAS)
            if self._device.type == "cuda":
                torch.cuda.set_device(self._device)
                affordable = int(torch.cuda.mem_get_info()[0] * _GPU_BUFFER_SHARE) // bytes_per_row(network, decoding)
                rows, self._replicas, capture = min(affordable, _MOST_GPU_ROWS), 1, CudaGraphs()
            self._rows = max(rows, *decoding.beam_widths)
            self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()
            for _ in range(self._replicas):
                self._idle.put(Workspace(network, head, decoding, self._rows, capture))
        self.batch_rows = self._rows * self._replicas
        self._whole_machine = self._threads(1, cores)
        self._shares = self._threads(self._replicas, cores // self._replicas)

    def generate(self, sources: Sequence[Source], beams: int = 1) -> list[Hypotheses]:
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index].tokens))
        parts = math.ceil(len(order) / (self._rows // beams))
        if len(order) >= _FEWEST_STORIES_TO_SPLIT:
            parts = min(len(order), parts + -parts % self._replicas)
        shares = [order[part::parts] for part in range(parts)]  # Dealt like cards, so that all take as long.
        threads = self._whole_machine if parts == 1 else self._shares
        outputs = threads.map(lambda share: self._search([sources[index] for index in share], beams), shares)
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

    def _threads(self, count: int, cores_each: int) -> ThreadPoolExecutor:
        def prepare_thread() -> None:
            torch.get_num_threads()  # torch's lazy set-up of a thread would undo the next line.
            torch.set_num_threads(cores_each)
            if self._device.type == "cuda":
                torch.cuda.set_device(self._device)

        return ThreadPoolExecutor(count, "engine", prepare_thread)
