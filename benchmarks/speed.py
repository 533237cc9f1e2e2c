"""Time the product beside its peers on the CPU: the same items, the same precision, in turn.

From the repository's root: python -m benchmarks.speed [WORK ...] [--scale N] [--alone]
Each tool runs in a process of its own. Loading and a short warm-up are not timed.
"""

import argparse
import multiprocessing
import resource
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

from benchmarks import contenders
from harness.models.matmul import OneDnnLinear
from harness.schema import Item
from harness.tables import Table, render
from harness.tasks import load_task

_BLOCK = 32


@dataclass(frozen=True)
class Work:
    model: str
    task: str
    items: int
    method: str
    peer: str
    """A function in `contenders`. Without one, the peer is the harness in float32."""
    batch_sizes: tuple[int, ...]
    """In rising order, so that the peak memory after each is its own."""
    tolerance: float
    """For the largest difference, or for the share of replies that differ."""
    dtype: str = "float32"


WORKS = {
    "attention": Work("mbert", "xwino", 992, "mas", "plain_attention", (32,), 1e-4),
    "pll": Work("mbert", "winogrande", 12, "pll", "minicons_pll", (2, 4), 1e-2),
    "suffix": Work("smollm2", "winogrande", 320, "suffix", "lm_eval_suffix", (16, 64), 1e-2),
    "suffix-gpt2": Work("gpt2", "winogrande", 320, "suffix", "lm_eval_suffix", (16, 64), 1e-2),
    "choice": Work("smollm2", "winogrande", 48, "choice", "lm_eval_choice", (4, 8, 16), 1e-2),
    "generate": Work(
        "smollm2", "winogrande", 32, "generate", "lm_eval_generate", (16, 32, 64), 0.03
    ),
    "bfloat16": Work("mbert", "xwino", 992, "mas", "", (), 0.2, "bfloat16"),
}


class Timing(NamedTuple):
    tool: str
    seconds: float
    gigabytes: float
    values: Any


class Counting(TorchFunctionMode):
    """Counts the operations of the linear layers' products that are really done."""

    operations = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if getattr(func, "__name__", "") in ("linear", "addmm", "_linear_pointwise"):
            inputs = args[1] if func is torch.addmm else args[0]
            self.operations += 2 * result.numel() * inputs.shape[-1]
        return result


def sample(task: str, size: int) -> tuple[list[Item], list[Item]]:
    """Evenly spaced blocks of 32, which keep the file's batches, and other items to warm up on."""
    items = load_task(task).items
    blocks = [items[start : start + _BLOCK] for start in range(0, len(items), _BLOCK)]
    stride = max(1, round(len(items) / max(size, _BLOCK)))
    chosen = [item for block in blocks[::stride] for item in block][:size]
    return chosen, list(load_task("wino6").items[:2])


def timed(tool: str, score: contenders.Scorer, work: Work, size: int) -> Timing:
    items, warm_up = sample(work.task, size)
    score(warm_up)
    started = time.perf_counter()
    values = np.array(score(items))
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return Timing(tool, seconds, memory, values)


def time_harness(work: Work, size: int) -> tuple[Timing, str]:
    """Also says what share of the peak that is. The work is counted in a second, untimed pass."""
    score = contenders.product(work.model, work.method, work.dtype)
    timing = timed(f"harness, {work.dtype}", score, work, size)
    peak, (items, _) = matrix_peak(work.dtype), sample(work.task, size)
    with Counting() as counting:
        score(items)
    share = counting.operations / timing.seconds / peak
    caption = (
        f"{work.model} on {len(items)} {work.task} items. The harness ran at {share:.0%} of the "
        f"{peak / 1e9:.0f} GFLOP/s matrix peak."
    )
    if work.method == "suffix":
        # lm-eval adds a space and no start token, so its own protocol is what must agree.
        values = contenders.product(work.model, "suffix-lm-eval", work.dtype)(items)
        timing = timing._replace(values=np.array(values))
    return timing, caption


def time_peer(work: Work, size: int) -> list[Timing]:
    if not work.peer:
        score = contenders.product(work.model, work.method, "float32")
        return [timed("harness, float32", score, work, size)]
    peer = getattr(contenders, work.peer)
    return [
        timed(f"{work.peer}, batches of {batch_size}", peer(work.model, batch_size), work, size)
        for batch_size in work.batch_sizes
    ]


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def matrix_peak(dtype: str, size: int = 2048) -> float:
    """Operations a second in the best of 20 large products, by the faster routine."""
    matrix = torch.nn.Parameter(torch.randn(size, size).to(getattr(torch, dtype)), False)
    routines = linear, OneDnnLinear().linear
    laps = [timeit.repeat(lambda f=f: f(matrix, matrix), number=1, repeat=10) for f in routines]
    return float(2 * size**3 / np.min(laps))


def difference(ours: Any, theirs: Any) -> float:
    is_text = np.issubdtype(ours.dtype, np.str_)
    return float(np.mean(ours != theirs) if is_text else np.abs(ours - theirs).max())


def compare(name: str, work: Work, scale: float, alone: bool) -> tuple[Table, bool]:
    size = max(2, round(work.items * scale))
    ours, caption = in_own_process(time_harness, work, size)
    rows, agree = [[ours.tool, f"{ours.seconds:.1f}", "", f"{ours.gigabytes:.1f}", ""]], True
    for tool, seconds, gigabytes, values in [] if alone else in_own_process(time_peer, work, size):
        apart = difference(ours.values, values)
        agree &= apart <= work.tolerance
        ratio = seconds / ours.seconds
        rows.append([tool, f"{seconds:.1f}", f"{ratio:.2f}", f"{gigabytes:.1f}", f"{apart:.1e}"])
    header = ["tool", "seconds", "times slower", "peak GB", "difference"]
    return Table(header, rows, f"{name}: {caption}"), agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(WORKS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of items")
    parser.add_argument("--alone", action="store_true", help="leaves the peers out")
    arguments = parser.parse_args()
    if strangers := set(arguments.works) - set(WORKS):
        parser.error(f"unknown work {min(strangers)!r}")
    status = 0
    for name in arguments.works or WORKS:
        if name == "bfloat16" and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            print("bfloat16: not measured, because this processor has no instructions for it.")
            continue
        table, agree = compare(name, WORKS[name], arguments.scale, arguments.alone)
        print(render(table, "md"), flush=True)
        if not agree:
            print(f"{name}: the values DISAGREE by more than {WORKS[name].tolerance}.")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
