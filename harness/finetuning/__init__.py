"""Supervised tuning of an encoder: both papers' fine-tuned baseline, and the pointer."""
