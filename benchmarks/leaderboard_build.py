"""Time `harness leaderboard build` on many made-up runs, start-up included.

From the repository's root: python -m benchmarks.leaderboard_build --task xwino
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from harness.tasks import load_task
from tests.leaderboard.simulation import Simulator, store
from tests.results.synthetic import ZERO_SHOT, trained


def write_runs(simulator: Simulator, count: int, folder: Path, packed: bool) -> int:
    """Runs shaped like an encoder's default one. Returns the rows in each."""
    random = np.random.default_rng(0)
    for number in range(count):
        weights = random.normal(size=(24, 16))
        methods = {
            "probe": trained("en", head_weights=weights.tolist()),
            "probe-top5": trained("en", head_weights=(weights * (weights > 2.2)).tolist()),
            "mas": ZERO_SHOT,
            "mas-top5": trained("en"),
        }
        skills = {method: random.uniform(0.5, 0.75) for method in methods}
        run = simulator.run(f"model-{number}", skills, methods, seed=number)
        store(run, folder / str(number), packed)
    return len(run.rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="wino6")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--unfiled", action="store_true", help="build from `eval --output` folders")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs, site = Path(scratch, "runs"), Path(scratch, "site")
        simulator = Simulator(load_task(options.task))
        rows = write_runs(simulator, options.runs, runs, packed=not options.unfiled)
        size = sum(path.stat().st_size for path in runs.glob("*/*")) / options.runs
        command = ["leaderboard", "build", str(runs), "--output", str(site), "--strict"]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "harness", *command], check=True)
        seconds = time.perf_counter() - start
        front_page = (site / "index.html").stat().st_size
    used = os.times().children_user + os.times().children_system
    print(f"{options.runs} runs of {rows:,} rows and {size / 1000:,.0f} kB each")
    print(f"built in {seconds:.1f} s ({used:.1f} s of processor time), against a limit of 30")
    print(f"the front page has {front_page / 1000:,.0f} kB, against a limit of 500")


if __name__ == "__main__":
    main()
