"""Stored runs: their format, and reading and writing them."""
