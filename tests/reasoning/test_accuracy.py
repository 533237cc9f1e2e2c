"""The whole solver, under each parser model, on development data only."""

import pytest

from harness.reasoning import Solver
from harness.tasks import load_task
from tests.reasoning.twins import problem, read_twins


def accuracy_and_precision(solver, examples):
    problems, answers = zip(*examples, strict=True)
    choices = [solution.choice for solution in solver.solve(problems)]
    right = sum(choice == answer for choice, answer in zip(choices, answers, strict=True))
    return right / len(answers), right / sum(choice is not None for choice in choices)


@pytest.mark.parametrize(
    ("domain", "least_accuracy", "least_precision"),
    [("thanking", 0.85, 0.95), ("lending", 0.55, 0.85)],
)
def test_development_sets(public_data, parser_model, domain, least_accuracy, least_precision):
    examples = [(item.problem, item.answer) for item in load_task(domain, "dev").items]
    accuracy, precision = accuracy_and_precision(Solver(parser_model), examples)
    assert accuracy >= least_accuracy
    assert precision >= least_precision


@pytest.mark.parametrize(
    ("files", "least_accuracy", "least_precision"),
    [("*-[1-8].txt", 0.8, 0.93), ("*-independent.txt", 0.33, 0.65)],
)
def test_model_written_twins(public_data, parser_model, files, least_accuracy, least_precision):
    # Every 13th takes both kinds of twin. `python -m tests.reasoning.score` scores them all.
    accuracy, precision = accuracy_and_precision(Solver(parser_model), [*read_twins(files)][::13])
    assert accuracy >= least_accuracy
    assert precision >= least_precision


def test_odd_names_and_characters_do_no_harm(small_lexicon, parser_model):
    names = [("李明", "Жанна"), ('O"Neil', "X). :- a. %"), ("Will", "Grace")]
    problems = [
        problem(f'{one} thanked {two} for the "gift\\" \x00\ud800because _ had helped.', one, two)
        for one, two in names
    ]
    assert [solution.choice for solution in Solver(parser_model).solve(problems)] == [2, 2, 2]
