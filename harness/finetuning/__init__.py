"""Supervised fine-tuning of a masked language model: the baseline of both papers."""
