"""Runs rules on facts, in a process of its own that a time limit can end."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from enum import Enum
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from harness.content.cache import Cache
from harness.content.hashing import files_digest
from harness.errors import HarnessError
from harness.reasoning.facts import Atom

TIME_LIMIT_SECONDS = 5.0
_COMPILE_LIMIT_SECONDS = 20.0
_BATCH_SIZE = 32
_WORKER = Path(__file__).with_name("worker.py")


class Failure(Enum):
    TIMEOUT = "timeout"
    NO_MODEL = "conflict"


class Engine:
    """Use it in a `with` block. The process starts when it is first needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def compile(self, files: Sequence[Path], cache: bool) -> str:
        """One program from rule files, which are checked first."""
        store = Cache("compiled rules", "rules", version("clingo"), enabled=cache)
        key = files_digest([_WORKER, *files])
        if found := store.read([key]):
            return found[key].decode()
        reply = self._ask(_COMPILE_LIMIT_SECONDS, "compile", [str(file) for file in files])
        if reply is Failure.TIMEOUT:
            reply = {"error": "grounding does not end, even with no sentence"}
        if "error" in reply:
            raise HarnessError(f"Correct the rules in {files[-1].parent}: {reply['error']}.")
        store.write({key: reply["program"].encode()})
        return str(reply["program"])

    def solve(self, program: str, problems: Sequence[list[Atom]]) -> Iterator[list[Atom] | Failure]:
        """What follows from each problem's facts."""
        for start in range(0, len(problems), _BATCH_SIZE):
            batch = problems[start : start + _BATCH_SIZE]
            reply = self._ask(TIME_LIMIT_SECONDS, "solve", program, batch) or Failure.NO_MODEL
            if not isinstance(reply, Failure):
                yield from reply
            elif len(batch) == 1:
                yield reply
            else:
                for facts in batch:
                    yield from self.solve(program, [facts])

    def _ask(self, seconds: float, *request: object) -> Any:
        if self._process is None:
            command, pipe = [sys.executable, "-P", str(_WORKER)], subprocess.PIPE
            self._process = subprocess.Popen(command, -1, None, pipe, pipe, pipe, text=True)
        assert self._process.stdin
        assert self._process.stdout
        started = time.monotonic()
        print(json.dumps([seconds, *request]), file=self._process.stdin, flush=True)
        if line := self._process.stdout.readline():
            return json.loads(line)
        complaint = self._stop()
        if time.monotonic() - started < seconds:
            raise RuntimeError(f"clingo's process ended unexpectedly:\n{complaint}")
        return Failure.TIMEOUT

    def _stop(self) -> str:
        process, self._process = self._process, None
        if process is None:
            return ""
        process.kill()
        return process.communicate()[1]
