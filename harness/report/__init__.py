"""Tables, figures and pages, drawn from a study's JSON. See docs/study.md."""

from harness.report.folder import write_sentence, write_study

__all__ = ["write_sentence", "write_study"]
