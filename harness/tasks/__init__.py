"""Data sets, public and the user's own, as tasks."""

from harness.tasks.registry import load_task

__all__ = ["load_task"]
