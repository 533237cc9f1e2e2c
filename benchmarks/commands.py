"""Time each method and command, by the command line and the Python API, beside an earlier version.

From the repository's root: python -m benchmarks.commands [CASE ...] [--beside FOLDER_OR_REVISION]
This module imports no harness, so that the processes that it starts can import either version.
"""

import argparse
import compileall
import math
import multiprocessing
import os
import pkgutil
import resource
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import inputs
from benchmarks.cases import CONCURRENCY, DEFAULT, DELAY, GROUPS, Case
from tests.chat import mock_server

_PRODUCT = ("harness", "tasks", "probes", "kb", "leaderboard")
_PRELOADED = [
    "transformers.models.auto.tokenization_auto",
    *(f"transformers.models.{name}.modeling_{name}" for name in ("xlm_roberta", "llama", "t5")),
]
_BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024
_LINE = "{:18} {:7} {:>6} {:>8} {:>5} {:>6} {:>8} {:>6}  {}"


class Timing(NamedTuple):
    wall: float
    processor: float
    gigabytes: float
    requests: int = 0


class Version:
    """A copy of the product, compiled as an installed one is, and the folders that it works in."""

    def __init__(self, source: str, home: Path, server: mock_server.MockServer) -> None:
        self._home, self._code, self._server = home, home / "code", server
        self._folders: dict[tuple[int, str | None], Path] = {}
        self.complaint = ""
        """The last line of the last command that failed."""
        self._code.mkdir(parents=True)
        if Path(source).is_dir():
            for name in filter(lambda name: Path(source, name).exists(), _PRODUCT):
                shutil.copytree(Path(source, name), self._code / name)
        else:
            git = ["git", "-C", inputs.ROOT, "archive", "--output", home / "code.tar", source]
            if subprocess.run(git, check=False).returncode:
                sys.exit(f"{source} is neither a folder nor a git revision.")
            shutil.unpack_archive(home / "code.tar", self._code)
        compileall.compile_dir(self._code / "harness", quiet=1)

    def time(self, case: Case, way: str, size: int) -> Timing | None:
        """None if it fails, as it does where this version lacks the feature."""
        if (folder := self._folders.get((size, case.before))) is None:
            folder = self._folders[size, case.before] = Path(tempfile.mkdtemp(dir=self._home))
            (folder / "models").symlink_to(self._home.parent / "models")
            if size:
                inputs.write_items(folder, size)
            if case.before and not self._run(folder, _in_new_process, case.before):
                return None
        kept = set(folder.iterdir())
        self._server.forget()
        if way == "python":
            timing = self._run(folder, _in_preloaded_process, _call, case.python)
        else:
            command = case.command.format(items=size, server=self._server.url)
            how = (_in_preloaded_process, _command) if case.preloaded else (_in_new_process,)
            timing = self._run(folder, *how, command)
        for made in set(folder.iterdir()) - kept:
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        return timing and timing._replace(requests=len(self._server.requests))

    def _run(self, folder: Path, start: Callable[..., Timing | None], *what: Any) -> Timing | None:
        log = self._home / "log"
        settings = {"PYTHONPATH": str(self._code), "HARNESS_CACHE": str(folder / "cache")}
        if (timing := start(folder, settings, log, *what)) is None:
            self.complaint = "".join(log.read_text("utf-8").strip("─│╰╯ \n").splitlines()[-1:])
        return timing


def _in_new_process(folder: Path, env: dict[str, str], log: Path, command: str) -> Timing | None:
    arguments = [sys.executable, "-m", "harness", *shlex.split(command)]
    with log.open("w") as file:
        started = time.perf_counter()
        process = subprocess.Popen(
            arguments, cwd=folder, env=os.environ | env, stdout=subprocess.DEVNULL, stderr=file
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
    wall, gigabytes = time.perf_counter() - started, usage.ru_maxrss * _BYTES_IN_MAXRSS / 1e9
    return None if process.returncode else Timing(wall, usage.ru_utime + usage.ru_stime, gigabytes)


def _in_preloaded_process(*arguments: Any) -> Timing | None:
    return _forked(_timed, *arguments)


def _forked(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it in a fresh copy of a process that has imported torch and transformers."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def _timed(
    folder: Path, env: dict[str, str], log: Path, load: Callable[[str], Any], what: str
) -> Timing | None:
    os.chdir(folder)
    os.environ.update(env)
    sys.path.insert(0, env["PYTHONPATH"])
    with log.open("w") as file, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    try:
        work = load(what)
        started, used = time.perf_counter(), sum(os.times()[:4])
        work()
    except SystemExit as stop:
        if stop.code:
            return None
    except Exception:
        traceback.print_exc()
        return None
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_IN_MAXRSS / 1e9
    return Timing(time.perf_counter() - started, sum(os.times()[:4]) - used, gigabytes)


def _command(command: str) -> Callable[[], object]:
    sys.argv = ["harness", *shlex.split(command)]
    return lambda: runpy.run_module("harness", run_name="__main__")


def _call(expression: str) -> Callable[[], object]:
    """The function's import is not timed, since a program pays for it only once."""
    name, bracket, rest = expression.partition("(")
    function = pkgutil.resolve_name(f"harness.{name}")
    return lambda: eval(f"function{bracket}{rest}", {"function": function})


def lines(
    name: str, case: Case, way: str, now: Version, earlier: Version | None, clock: str
) -> Iterator[str]:
    smaller = None
    for size in case.sizes:
        if (ours := now.time(case, way, size)) is None:
            raise RuntimeError(now.complaint)
        theirs = earlier and earlier.time(case, way, size)
        note = earlier.complaint[:60] if earlier and not theirs else ""
        if ours.requests:
            least = math.ceil(ours.requests / CONCURRENCY) * DELAY
            note = f"{ours.wall / least:.2f} times the least for {ours.requests:,} requests"
        seconds, before = getattr(ours, clock), theirs and getattr(theirs, clock)
        yield _LINE.format(
            *(name, way, f"{size:,}" if size else "", f"{seconds:.2f}", f"{ours.gigabytes:.1f}"),
            f"{seconds / smaller:.1f}" if smaller else "",
            *((f"{before:.2f}", f"{before / seconds:.1f}") if before else ("–", "–")),
            note,
        ).rstrip()
        smaller = seconds


def _options() -> tuple[argparse.Namespace, dict[str, Case]]:
    listed = " ".join(f"{group}: {', '.join(cases)}." for group, cases in GROUPS.items())
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], epilog=listed)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="or a group; by default not slow")
    parser.add_argument("--beside", help="the folder or git revision of an earlier version")
    parser.add_argument("--way", choices=("command", "python"), help="only this one")
    parser.add_argument("--clock", choices=("wall", "processor"), default="wall")
    options = parser.parse_args()
    known = GROUPS | {name: {name: c} for cases in GROUPS.values() for name, c in cases.items()}
    if strangers := set(options.cases) - set(known):
        parser.error(f"unknown case {min(strangers)!r}")
    if not Path(data := os.environ.get("HARNESS_DATA", "")).is_dir() or not data:
        parser.error("set HARNESS_DATA, or every cold cache would time a download")
    os.environ["HARNESS_DATA"] = str(Path(data).resolve())
    return options, {n: c for chosen in options.cases or DEFAULT for n, c in known[chosen].items()}


def main() -> int:
    options, cases = _options()
    multiprocessing.set_forkserver_preload(_PRELOADED)
    server, status = mock_server.MockServer(), 0
    server.delay, server.complete = DELAY, mock_server.echo
    with tempfile.TemporaryDirectory() as scratch:
        for model in inputs.MODELS:
            if any(f"models/{model}" in case.command for case in cases.values()):
                _forked(inputs.write_model, Path(scratch, "models", model), model)
        now = Version(str(inputs.ROOT), Path(scratch, "now"), server)
        earlier = options.beside and Version(options.beside, Path(scratch, "earlier"), server)
        header = ("case", "way", "items", "seconds", "GB", "growth", "earlier", "faster", "")
        print(_LINE.format(*header).rstrip())
        for name, case in cases.items():
            for way in ("command", "python") if case.python else ("command",):
                try:
                    if options.way in (None, way):
                        for line in lines(name, case, way, now, earlier, options.clock):
                            print(line, flush=True)
                except RuntimeError as failure:
                    print(f"{name} FAILED through the {way}: {failure}", flush=True)
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
