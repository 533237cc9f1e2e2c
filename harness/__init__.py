"""A multilingual benchmark harness for Winograd schemas. See docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harness.errors import HarnessError
    from harness.methods.base import Context, Method, ZeroShot
    from harness.methods.registry import register_method
    from harness.report.systems import table
    from harness.run.api import evaluate
    from harness.run.importing import import_run
    from harness.run.result import Result, compare, load_result
    from harness.schema import Candidate, Item, Prediction, Problem, Span, Task
    from harness.tasks import load_task, problem_from_text, register_task

__all__ = [
    "Candidate",
    "Context",
    "HarnessError",
    "Item",
    "Method",
    "Prediction",
    "Problem",
    "Result",
    "Span",
    "Task",
    "ZeroShot",
    "compare",
    "evaluate",
    "import_run",
    "load_result",
    "load_task",
    "problem_from_text",
    "register_method",
    "register_task",
    "table",
]

# Searched in this order, and only on first use, so that the command line starts at once.
_HOMES = (
    "errors",
    "schema",
    "tasks",
    "methods.base",
    "methods.registry",
    "run.result",
    "run.api",
    "run.importing",
    "report.systems",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"harness.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'harness' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
