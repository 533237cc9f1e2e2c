"""Hong and Bennett's knowledge-based solver: parse, derive roles, match principles."""

from harness.reasoning.solver import Party, Solution, Solver

__all__ = ["Party", "Solution", "Solver"]
