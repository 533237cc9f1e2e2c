"""Tikhonov and Ryabinin's cross-lingual study of attention heads. See docs/study.md."""

from harness.run.study.api import DEFAULT_TASK, heads, look, transfer
from harness.run.study.findings import Study, StudyScore

__all__ = ["DEFAULT_TASK", "Study", "StudyScore", "heads", "look", "transfer"]
