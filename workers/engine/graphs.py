"""Records calls as CUDA graphs, which replay without the cost of launching each kernel from Python."""

from collections.abc import Callable

import torch
from torch import Tensor


class CudaGraphs:
    """All graphs share one memory pool, so a result lasts only until the next replay of any of them."""

    def __init__(self) -> None:
        self._pool = torch.cuda.graph_pool_handle()
        self._stream = torch.cuda.Stream()

    def __call__(self, function: Callable[[], Tensor]) -> Callable[[], Tensor]:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            function()  # cuBLAS sets up this stream's workspace outside the capture.
        torch.cuda.current_stream().wait_stream(self._stream)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=self._pool, stream=self._stream):
            result = function()

        def replay() -> Tensor:
            graph.replay()
            return result

        return replay
