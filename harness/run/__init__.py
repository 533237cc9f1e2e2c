"""Evaluation: from a task, a model and methods to a stored run."""
