"""Hong and Bennett's knowledge-based solver: parse, derive roles, match principles."""

from harness.reasoning.solver import Solution, Solver

__all__ = ["Solution", "Solver"]
