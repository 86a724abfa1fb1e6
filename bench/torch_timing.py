"""How the PyTorch peers are timed. On a GPU they get TF32, cuDNN's search for kernels, and a CUDA graph."""

import statistics
import time
from collections.abc import Callable

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch.backends.cudnn.benchmark = True
torch.backends.cuda.matmul.allow_tf32 = True


def median_seconds(run: Callable[[], object], warm_up: int, rounds: int) -> float:
    """On a GPU a round is ten runs and one wait."""
    runs = 10 if DEVICE == "cuda" else 1
    times = []
    for _ in range(warm_up + rounds):
        start = time.perf_counter()
        for _ in range(runs):
            run()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / runs)
    return statistics.median(times[warm_up:])


def seconds_by_mode(run: Callable[[], object], warm_up: int, rounds: int) -> dict[str, float]:
    """The keys are prefixes for a result's name: none for eager mode, and on a GPU also graphed_."""
    if DEVICE == "cpu":
        return {"": median_seconds(run, warm_up, rounds)}
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        eager = median_seconds(run, 1, 5)
    with torch.cuda.graph(graph, stream=stream):
        run()
    return {"": eager, "graphed_": median_seconds(graph.replay, 1, 5)}
