"""Scores each file of model-written twins: python -m tests.reasoning.score [PARSER]"""

from argparse import ArgumentParser

from harness.methods.base import Context
from harness.methods.registry import build_method
from harness.models.opening import Runtime, open_model
from tests.reasoning.twins import FOLDER, read_twins

if __name__ == "__main__":
    arguments = ArgumentParser(description=__doc__)
    arguments.add_argument("parser", nargs="?", default="stanza")
    arguments.add_argument("--model")
    arguments.add_argument("--method", default="kb", help="untrained methods, with commas")
    arguments.add_argument("--files", default="*.txt")
    given = arguments.parse_args()
    context = Context(given.model and open_model(given.model, Runtime()), parser=given.parser)
    for name in given.method.split(","):
        predictor = build_method(name, context).fit([])
        for path in sorted(FOLDER.glob(given.files)):
            problems, answers = zip(*read_twins(path.name), strict=True)
            choices = [prediction.choice for prediction in predictor.predict(problems)]
            right = sum(choice == answer for choice, answer in zip(choices, answers, strict=True))
            answered = sum(choice is not None for choice in choices)
            print(
                f"{name}, {path.stem}: {right} right, {answered} answered, {len(answers)} sentences"
            )
