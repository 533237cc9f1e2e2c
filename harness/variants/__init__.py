"""Per-language grammar: finding candidates, filling the slot, and making variants."""

from harness.variants.filling import fill
from harness.variants.grammars.base import Filled
from harness.variants.mentions import locate

__all__ = ["Filled", "fill", "locate"]
