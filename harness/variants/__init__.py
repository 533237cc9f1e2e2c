"""Per-language grammar: finding candidates, filling the slot, and making variants."""

from harness.variants.mentions import locate

__all__ = ["locate"]
