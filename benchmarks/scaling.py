"""Time and peak memory of `harness eval` on a tenth of WinoGrande's training set, and on all of it.

From the repository's root: python -m benchmarks.scaling [--model M] [--method mas]
By default the model is a tiny random one, so that the harness's own costs are not hidden by it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests import tiny


def measure(model: str, method: str, limit: int, output: Path) -> str:
    options = ["--model", model, "--method", method, "--limit", str(limit), "--output", str(output)]
    task = ["--task", "winogrande", "--split", "train", "--no-variants", "--no-cache"]
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "harness", "eval", *task, *options], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The run failed.")
    seconds = time.perf_counter() - started
    work = json.loads((output / "run.json").read_bytes())["provenance"]["seconds"]
    gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{limit:,} items: {seconds:.1f} s, {work} s of it evaluating; {gigabytes:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--method", default="mas")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = arguments.model or str(tiny.save(Path(scratch, "model"), *tiny.build("bert")))
        for limit in (4040, 40398):
            print(measure(model, arguments.method, limit, Path(scratch, str(limit))))


if __name__ == "__main__":
    main()
