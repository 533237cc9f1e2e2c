"""Time the product beside its peers on the CPU: the same items, the same precision, in turn.

From the repository's root: python -m benchmarks.speed [attention pll suffix bfloat16] [--scale N]
Each contender runs in a process of its own. Loading and a short warm-up are not timed.
"""

import argparse
import multiprocessing
import resource
import sys
import time
import timeit
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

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
    """A function in `contenders`."""
    batch_sizes: tuple[int, ...]
    tolerance: float
    dtype: str = "float32"


WORKS = {
    "attention": Work("mbert", "xwino", 992, "mas", "plain_attention", (32, 1), 1e-4),
    "pll": Work("mbert", "winogrande", 12, "pll", "minicons_pll", (1, 2, 4), 1e-2),
    "suffix": Work("smollm2", "winogrande", 320, "suffix", "lm_eval_suffix", (16, 32, 64), 1e-2),
    "bfloat16": Work("mbert", "xwino", 992, "mas", "product", (0,), 0.2, "bfloat16"),
}


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    operations: int
    values: Any


def sample(task: str, size: int) -> tuple[list[Item], list[Item]]:
    """Evenly spaced blocks of 32, which keep the file's batches, and other items to warm up on."""
    items = load_task(task).items
    blocks = [items[start : start + _BLOCK] for start in range(0, len(items), _BLOCK)]
    stride = max(1, round(len(items) / max(size, _BLOCK)))
    chosen = [item for block in blocks[::stride] for item in block][:size]
    return chosen, list(load_task("wino6").items[:2])


def measure(work: Work, size: int, batch_size: int | None) -> Timing:
    """The peer at a batch size, or the product for None."""
    operations: Counter[str] = Counter()
    if batch_size is None or work.peer == "product":
        dtype = work.dtype if batch_size is None else "float32"
        score = contenders.product(work.model, work.method, dtype, operations)
    else:
        score = getattr(contenders, work.peer)(work.model, batch_size)
    items, warm_up = sample(work.task, size)
    score(warm_up)
    operations.clear()
    started = time.perf_counter()
    values = np.array(score(items))
    seconds = time.perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return Timing(seconds, memory, operations.total(), values)


def in_own_process(*arguments: Any) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def matrix_peak(dtype: str, size: int = 2048) -> float:
    """Operations a second in the best of 20 large products, by the faster routine."""
    matrix = torch.randn(size, size).to(getattr(torch, dtype))
    routines = torch.nn.functional.linear, OneDnnLinear().linear
    laps = [timeit.repeat(lambda f=f: f(matrix, matrix), number=1, repeat=10) for f in routines]
    return float(2 * size**3 / np.min(laps))


def compare(name: str, work: Work, scale: float) -> tuple[Table, bool]:
    size = max(2, round(work.items * scale))
    peak, ours = matrix_peak(work.dtype), in_own_process(work, size, None)
    rows = [[f"harness, {work.dtype}", f"{ours.seconds:.1f}", "", f"{ours.gigabytes:.1f}", ""]]
    agree, expected = True, ours.values
    if work.method == "suffix":
        # lm-eval adds a space and no start token, so its own protocol is what must agree.
        expected = in_own_process(replace(work, method="suffix-lm-eval"), size, None).values
    for batch_size in work.batch_sizes:
        theirs = in_own_process(work, size, batch_size)
        difference = np.abs(theirs.values - expected)
        agree &= bool(difference.max() <= work.tolerance)
        label = f"{work.peer}, batches of {batch_size}" if batch_size else "harness, float32"
        ratio = f"{theirs.seconds / ours.seconds:.2f}"
        memory = f"{theirs.gigabytes:.1f}"
        rows.append([label, f"{theirs.seconds:.1f}", ratio, memory, f"{difference.max():.1e}"])
    caption = (
        f"{name}: {work.model} on {len(ours.values)} {work.task} items. The harness ran at "
        f"{ours.operations / ours.seconds / peak:.0%} of the {peak / 1e9:.0f} GFLOP/s matrix peak."
    )
    header = ["tool", "seconds", "times slower", "peak GB", "largest difference"]
    return Table(header, rows, caption), agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=", ".join(WORKS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of items")
    arguments = parser.parse_args()
    if strangers := set(arguments.works) - set(WORKS):
        parser.error(f"unknown work {min(strangers)!r}")
    status = 0
    for name in arguments.works or WORKS:
        if name == "bfloat16" and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            print("bfloat16: not measured, because this processor has no instructions for it.")
            continue
        table, agree = compare(name, WORKS[name], arguments.scale)
        print(render(table, "md"), flush=True)
        if not agree:
            print(f"{name}: the values DISAGREE by more than {WORKS[name].tolerance}.")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
