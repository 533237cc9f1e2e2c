"""The choices that define an evaluation, apart from its model, task and methods."""

from dataclasses import dataclass

from harness.errors import HarnessError


@dataclass(frozen=True)
class Settings:
    """Each field is the command-line option of the same name. docs/python-api.md describes them."""

    split: str | None = None
    lang: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    variants: bool = True
    controls: bool = False
    train_lang: tuple[str, ...] = ()
    train_task: str | None = None
    train_limit: int | None = None
    shots: int = 0
    probe: str | None = None
    parser: str = "stanza"
    kb: tuple[str, ...] = ()

    @property
    def asks_to_train(self) -> bool:
        return bool(self.train_lang or self.train_task or self.train_limit)

    def __post_init__(self) -> None:
        for name, least in (("limit", 1), ("train_limit", 1), ("shots", 0), ("seed", 0)):
            if (value := getattr(self, name)) is not None and value < least:
                raise HarnessError(f"{name} must be at least {least}, not {value}.")
