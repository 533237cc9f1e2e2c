"""Scores each file of model-written twins: python -m tests.reasoning.score [PARSER]"""

import sys

from harness.reasoning import Solver
from tests.reasoning.twins import FOLDER, read_twins

if __name__ == "__main__":
    solver = Solver(*sys.argv[1:2])
    for path in sorted(FOLDER.glob("*.txt")):
        problems, answers = zip(*read_twins(path.name), strict=True)
        choices = [solution.choice for solution in solver.solve(problems)]
        right = sum(choice == answer for choice, answer in zip(choices, answers, strict=True))
        answered = sum(choice is not None for choice in choices)
        print(f"{path.stem}: {right} right, {answered} answered, {len(answers)} sentences")
