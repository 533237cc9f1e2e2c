"""Several CPU processes, started as a user would start them."""

import os
import socket
import subprocess
import sys

import pytest

import harness

DYING_RANK = """
import os, harness
from harness.models import local

real, batches = local.read_attention, []

def dying(*arguments):
    batches.append(1)
    if os.environ["RANK"] == "1" and len(batches) == 3:
        os._exit(1)
    return real(*arguments)

local.read_attention = dying
harness.evaluate({model!r}, methods="mas", limit=4, batch_size=2, output="run")
"""


def launch(processes, *arguments):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # accelerate starts several processes on one machine only under --multi_gpu, GPUs or not.
    command = ["accelerate.commands.launch", "--multi_gpu", "--num_processes", processes]
    command += ["--main_process_ip", "127.0.0.1", "--main_process_port", port, *arguments]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    return subprocess.run(
        [sys.executable, "-m", *map(str, command)],
        capture_output=True,
        text=True,
        env=environment if sys.platform == "linux" else None,
        timeout=300,
        check=False,
    )


@pytest.mark.parametrize(
    ("processes", "options"),
    [(2, {"method": "probe,mlm", "limit": 4}), (3, {"method": "mas", "limit": 2, "lang": "zh"})],
)
def test_processes_write_one_run_with_the_same_rows(processes, options, tiny_folder, in_scratch):
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    flags += ["--model", tiny_folder("bert"), "--no-variants", "--no-cache", "--output", "run"]
    done = launch(processes, "-m", "harness", "eval", *flags)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Benchmark") == 1

    rest = {name: value for name, value in options.items() if name != "method"}
    alone = harness.evaluate(tiny_folder("bert"), methods=options["method"], variants=False, **rest)
    for ours, theirs in zip(harness.load_result("run").run.rows, alone.run.rows, strict=True):
        assert (ours.item, ours.method, ours.choice) == (theirs.item, theirs.method, theirs.choice)
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-4)


def test_a_dying_rank_fails_the_job_and_its_work_is_kept(cli, tiny_folder, in_scratch):
    (in_scratch / "job.py").write_text(DYING_RANK.format(model=str(tiny_folder("bert"))))
    assert launch(2, "job.py").returncode != 0
    assert not (in_scratch / "run").exists()
    assert int(cli("cache").out.split(" values")[0].split()[-1]) > 4
