"""`harness resolve`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness.cli import options
from harness.cli.console import out, print_json
from harness.cli.options import comma_list
from harness.errors import HarnessError
from harness.methods.catalogue import DEFAULTS, methods_for
from harness.schema import Item, Problem, Task

if TYPE_CHECKING:
    from harness.results.format import Row

_DEFAULT_MODEL = "xlm-roberta-large"


def resolve(
    sentence: Annotated[str, Argument(help="With the pronoun in square brackets, or a _.")],
    candidates: Annotated[tuple[str, str], Option("--options", help="The two candidates.")],
    model: options.ModelName = _DEFAULT_MODEL,
    method: Annotated[
        str | None, Option(help="By default the model's published probe, or else its likelihood.")
    ] = None,
    lang: Annotated[str, Option(help="The sentence's language, for its grammar.")] = "en",
    probe: options.Probe = None,
    parser: options.Parser = "stanza",
    kb: options.Kb = None,
    facts: options.Facts = False,
    dtype: options.Dtype = "auto",
    device: options.Device = "auto",
    server: options.Server = None,
    trust_remote_code: options.TrustRemoteCode = False,
    no_cache: options.NoCache = False,
    json: options.Json = False,
) -> None:
    """Resolve the pronoun of one sentence, and show why.

    Example: harness resolve "The ice cracked under the sled because \\[it] was too thin."
    --options "the ice" "the sled"
    """
    from harness.methods.attention import is_located
    from harness.methods.probe_files import published_probes
    from harness.methods.registry import check_method_name
    from harness.models.opening import Runtime, open_model
    from harness.run.evaluation import Evaluation
    from harness.run.protocol import TooLittleTraining
    from harness.run.settings import Settings
    from harness.tasks import problem_from_text

    problem = problem_from_text(sentence, *candidates, lang)
    methods = comma_list(method)
    for name in methods:
        check_method_name(name)
    runtime = Runtime(dtype, device, None, not no_cache, False, trust_remote_code, server)
    needs_model = not methods or not {m.removeprefix("kb+") for m in methods} <= set(
        methods_for(None)
    )
    opened = open_model(model, runtime) if needs_model else None
    if opened and not methods and not probe:
        identity = opened.identity
        if published_probes(identity) and is_located(problem):
            methods = ["probe"]
        elif identity.kind == "encoder":
            methods = ["mlm" if identity.has_head else "mas"]
        else:
            methods = list(DEFAULTS[identity.kind])

    item = Item("1", problem, answer=None, group="1", family="1")
    task = Task("the sentence", "1", "all", (item,), too_small_to_train=True)
    settings = Settings(variants=False, probe=probe, parser=parser, kb=tuple(comma_list(kb)))
    try:
        evaluation = Evaluation(opened, task, methods, settings, runtime)
    except TooLittleTraining as error:
        raise HarnessError(
            "One sentence is too little to train on. Give --probe, with a file that `harness eval "
            "--save-probe` wrote, or use a method that needs no training, such as mlm."
        ) from error
    answers = []
    for row in evaluation.run().run.rows:
        lines = evaluation.methods[row.method].explain(problem)
        if facts and row.method.split("+")[0] == "kb":
            lines += evaluation.context.solver.solve([problem])[0].facts
        if not json:
            print_answer(row, problem, lines)
        fields = ("method", "by", "choice", "scores", "reason", "flags", "seen")
        answer = {name: getattr(row, name) for name in fields}
        answers.append(answer | {"referent": _referent(row, problem), "explanation": lines})
    if json:
        print_json({"results": answers})


def print_answer(row: "Row", problem: Problem | None, lines: Iterable[str] = ()) -> None:
    """One method's answer, with what stands behind it."""
    choice = (_referent(row, problem) if problem else None) or f"option {row.choice}"
    verdict = "" if row.answer is None else " (right)" if row.choice == row.answer else " (wrong)"
    by = "" if row.by == row.method else f", by {row.by}"
    answer = choice + verdict if row.choice else f"abstains ({row.reason})"
    out.print(f"{row.method}{by}: {answer}", style="bold")
    if row.scores:
        names = [option.text for option in problem.candidates] if problem else ["1", "2"]
        out.print("  scores: " + ", ".join(map("{} {:.3f}".format, names, row.scores)))
    if notes := [*row.flags, *["seen in training"] * row.seen]:
        out.print(f"  flags: {', '.join(notes)}")
    for line in lines:
        out.print(f"  {line}")


def _referent(row: "Row", problem: Problem) -> str | None:
    return problem.candidates[row.choice - 1].text if row.choice else None
