"""Per-language grammar: finding candidates, filling the slot, and making variants."""

from harness.variants.controls import control_variants
from harness.variants.filling import fill
from harness.variants.grammars.base import Filled
from harness.variants.mentions import locate
from harness.variants.robust import Variants, make_variants

__all__ = [
    "Filled",
    "Variants",
    "control_variants",
    "fill",
    "locate",
    "make_variants",
]
