"""Data sets, public and the user's own, as tasks."""

from harness.tasks.headers import parse_columns
from harness.tasks.records import item_record, problem_from_text
from harness.tasks.registry import TaskInfo, list_tasks, load_task, register_task

__all__ = [
    "TaskInfo",
    "item_record",
    "list_tasks",
    "load_task",
    "parse_columns",
    "problem_from_text",
    "register_task",
]
