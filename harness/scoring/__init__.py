"""Metrics, intervals and paired tests, all computed from stored rows."""

from harness.scoring.intervals import interval
from harness.scoring.scores import ALL, SEEN, UNSEEN, Score, score_by_tag, score_rows, score_run

__all__ = ["ALL", "SEEN", "UNSEEN", "Score", "interval", "score_by_tag", "score_rows", "score_run"]
