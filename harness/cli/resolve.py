"""`harness resolve`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from harness.cli.console import out, print_json
from harness.cli.options import CHAT, RUNTIME, SOLVER, Facts, Json, takes
from harness.schema import OTHER_ORDER, Problem

if TYPE_CHECKING:
    from harness.results.format import Row
    from harness.run.inspection import Answer


@takes("language_file", "probe", *CHAT, *SOLVER, *RUNTIME, "server")
def resolve(
    sentence: Annotated[str, Argument(help="With the pronoun in square brackets, or a _.")],
    candidates: Annotated[tuple[str, str], Option("--options", help="The two candidates.")],
    model: Annotated[
        str, Option("--model", "-m", help="A Hub id, a local folder or an alias such as mbert.")
    ] = "xlm-roberta-large",
    method: Annotated[
        str | None,
        Option(help="By default the model's pointer, its probe, or else its likelihood."),
    ] = None,
    lang: Annotated[
        str | None,
        Option(help="The sentence's language. By default it is identified, or the file's."),
    ] = None,
    facts: Facts = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Resolve the pronoun of one sentence, and show why.

    Example: harness resolve "The ice cracked under the sled because \\[it] was too thin."
    --options "the ice" "the sled"
    """
    from harness.run.inspection import resolve_problem
    from harness.tasks import problem_from_text

    problem = problem_from_text(sentence, *candidates, lang, options["language_file"])
    answers = list(resolve_problem(problem, model, method, facts, **options))
    if json:
        print_json({"results": list(map(_as_json, answers))})
    for answer in () if json else answers:
        if answer.row.variant == OTHER_ORDER:
            out.print("\nWith the options in the other order:")
        print_answer(answer)


def _as_json(answer: "Answer") -> dict[str, Any]:
    row, problem, texts, lines, reply = answer
    fields = ("method", "by", "choice", "scores", "reason", "flags", "seen", "variant", "option_a")
    own = {name: getattr(row, name) for name in fields}
    own |= {"reply": reply and reply._asdict()}
    return own | {"referent": _referent(row, problem), "texts": texts, "explanation": lines}


def print_answer(found: "Answer") -> None:
    """One method's answer, with what stands behind it."""
    row, problem, texts, lines, reply = found
    choice = _referent(row, problem) or f"option {row.choice}"
    verdict = "" if row.answer is None else " (right)" if row.choice == row.answer else " (wrong)"
    by = "" if row.by == row.method else f", by {row.by}"
    answer = choice + verdict if row.choice else f"abstains ({row.reason})"
    out.print(f"{row.method}{by}: {answer}", style="bold")
    for text in texts:
        _print_text("asked" if row.option_a else "scored", text)
    if reply:
        if reply.thinking:
            _print_text("thinking", reply.thinking)
        _print_text("reply", reply.text)
    if row.scores:
        names = [option.text for option in problem.candidates] if problem else ["1", "2"]
        out.print("  scores: " + ", ".join(map("{} {:.3f}".format, names, row.scores)))
    if notes := [*row.flags, *["seen in training"] * row.seen]:
        out.print(f"  flags: {', '.join(notes)}")
    for line in lines:
        out.print(f"  {line}")


def _print_text(label: str, text: str) -> None:
    lead = f"  {label}: "
    out.print(lead + text.replace("\n", "\n" + " " * len(lead)), soft_wrap=True)


def _referent(row: "Row", problem: Problem | None) -> str | None:
    return problem.candidates[row.choice - 1].text if problem and row.choice else None
