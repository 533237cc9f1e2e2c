"""What `benchmarks.commands` times. A case runs in a folder that holds the files of `inputs`."""

from dataclasses import dataclass

DELAY, CONCURRENCY = 0.1, 8
"""The seconds that the loopback server takes for each request, and how many are sent at once."""


@dataclass(frozen=True)
class Case:
    command: str
    """What follows `harness`. `{items}` is the size, and `{server}` the loopback server."""
    python: str | None = None
    """The same through the Python API, where that has it."""
    sizes: tuple[int, ...] = (0,)
    """Items in the small and the large input. 0 is for a command that brings its own."""
    before: str | None = None
    """A command that is run first, and not timed. Its cache is kept; else the cache is cold."""
    preloaded: bool = False
    """Whether torch and transformers are imported beforehand, since that would hide the rest."""


def method(
    name: str, model: str | None, small: int = 150, task: str = "items.tsv", **options: int
) -> Case:
    command = f"eval --task {task} --method {name} --no-variants --output out"
    command += f" --model models/{model}" * bool(model)
    command += "".join(f" --{key.replace('_', '-')} {value}" for key, value in options.items())
    folder = model and f"models/{model}"
    python = f"evaluate({folder!r}, {task!r}, {name!r}, variants=False, output='out', **{options})"
    return Case(command, python, (small, 10 * small), preloaded=True)


_WINOGRANDE = "--task winogrande --split train"
_PROBE_PLUS = "eval --model models/deep --task xwino --method probe-plus --output"
_SERVED = f"eval --model mock --server {{server}} --batch-size {CONCURRENCY} --task items.tsv"
_STORED = "eval --task items.tsv --method first,nearest --output run"
_ENCODER = "--model models/encoder"
_FEW, _MANY = (200, 2000), (1000, 10_000)
_SENTENCE = "The ice cracked under the sled because [it] was too thin."

GROUPS = {
    "targets": {
        "model-free": Case(f"eval {_WINOGRANDE} --method first --output out"),
        "cached-probe-plus": Case(f"{_PROBE_PLUS} out", before=f"{_PROBE_PLUS} run"),
        "completions": Case(f"{_SERVED} --method suffix --no-variants --output out", sizes=(600,)),
        "chat": Case(f"{_SERVED} --method generate --no-variants --output out", sizes=(600,)),
        "finetune-mbert": Case(
            "finetune --model mbert --task xwino --train-limit 400 --epochs 1 --output out"
        ),
    },
    "methods": {
        **{
            name: method(name, "encoder")
            for name in ("probe", "probe-top5", "mas", "mas-vote", "mas-top5", "mlm")
        },
        "probe-plus": method("probe-plus", "encoder"),
        "pll": method("pll", "encoder", 10),
        "pll-word": method("pll-word", "encoder", 10),
        **{name: method(name, "causal", 100) for name in ("suffix", "suffix-lm-eval", "sentence")},
        "span-fill": method("span-fill", "t5", 100),
        "choice": method("choice", "causal", 30),
        "generate": method("generate", "causal", 30, max_tokens=24),
        "kb": method("kb", None, 4, "english.tsv"),
        "first": method("first", None, 1000),
        "nearest": method("nearest", None, 1000),
    },
    "commands": {
        "help": Case("--help"),
        "list": Case("list"),
        "cache": Case("cache"),
        "eval": Case(
            "eval --task items.tsv --method first --controls --output out",
            "evaluate(None, 'items.tsv', 'first', controls=True, output='out')",
            _MANY,
        ),
        "validate": Case("validate items.tsv", sizes=_MANY[:1]),
        "validate-again": Case("validate items.tsv", None, _MANY, before="validate items.tsv"),
        "variants": Case("variants --task items.tsv --output out.jsonl", sizes=_MANY),
        "domain": Case("domain because --task items.tsv --output out", sizes=_MANY),
        "import": Case(
            "import answers.tsv --task items.tsv --name theirs --output out",
            "import_run('answers.tsv', 'items.tsv', 'theirs', output='out')",
            _MANY,
        ),
        "show": Case("show run", "load_result('run').scores", _MANY, _STORED),
        "show-errors": Case("show run --errors", None, _MANY, _STORED),
        "compare": Case(
            "compare run --method first,nearest",
            "compare('run', method='first,nearest')",
            _MANY,
            _STORED,
        ),
        "table": Case("table run --format md", "table('run').render('md')", _MANY, _STORED),
        "leaderboard-add": Case(
            "leaderboard add run --task items.tsv --to out", None, _MANY, _STORED
        ),
        "leaderboard-build": Case(
            "leaderboard build run --task items.tsv --output out", None, _MANY, _STORED
        ),
        "resolve": Case(
            f"resolve '{_SENTENCE}' --options ice sled --lang en --method mlm {_ENCODER}",
            preloaded=True,
        ),
        **{
            name: Case(
                f"{name} {_ENCODER} --task items.tsv",
                f"run.study.{name}('models/encoder', 'items.tsv')",
                _FEW,
                preloaded=True,
            )
            for name in ("transfer", "heads")
        },
        "finetune": Case(
            f"finetune {_ENCODER} --task english.tsv --epochs 1 --output out",
            sizes=(60, 600),
            preloaded=True,
        ),
        "pointer": Case(
            f"finetune {_ENCODER} --task english.tsv --method pointer --output out",
            sizes=(100, 1000),
            preloaded=True,
        ),
    },
    "slow": {
        "scaling": Case(
            f"eval {_WINOGRANDE} {_ENCODER} --method mas --no-variants --limit {{items}} -o out",
            sizes=(4040, 40_398),
            preloaded=True,
        ),
        "thanking-tables": Case(f"thanking-tables {_ENCODER} --epochs 0", preloaded=True),
    },
}
DEFAULT = ("targets", "methods", "commands")
