"""The contract that every method meets."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from pydantic import JsonValue

from harness.errors import HarnessError
from harness.methods.catalogue import methods_for
from harness.methods.probe_files import SavedProbe
from harness.methods.prompts import OwnPrompt
from harness.models.conversation import Decoding
from harness.models.model import Model
from harness.models.queries import Kind
from harness.reasoning import Solver
from harness.results.format import Track, Training
from harness.schema import Item, Prediction, Problem


class WrongModel(HarnessError):
    """A method cannot work with this kind of model."""


class Predictor(Protocol):
    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        """One prediction per problem, which depends on that problem alone."""


@dataclass(frozen=True)
class Exposure:
    """Training that happened before this run, in a saved probe, a fine-tuned model or rules."""

    training: tuple[Training, ...] = ()
    fingerprints: frozenset[str] = frozenset()

    def __or__(self, other: "Exposure") -> "Exposure":
        return Exposure(self.training + other.training, self.fingerprints | other.fingerprints)


def declared_exposure(model: Model | None) -> Exposure:
    if model is None or (declared := model.identity.training) is None:
        return Exposure()
    training = (Training(**each.model_dump(), protocol="fine-tuned") for each in declared.sets)
    return Exposure(tuple(training), frozenset(declared.fingerprints))


@dataclass(frozen=True)
class Context:
    """What a method may be built from."""

    model: Model | None = None
    seed: int = 0
    shots: int = 0
    parser: str = "stanza"
    domains: tuple[str, ...] = ()
    cache: bool = True
    probes: tuple[SavedProbe, ...] = ()
    """Each stands in for the training of the method that it was saved from."""
    refits: bool = False
    """Whether the user asked for training, which then also fits a pointer's readout again."""
    prompt: OwnPrompt | None = None
    decoding: Decoding = field(default_factory=Decoding)

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.parser, self.domains, self.cache)

    def model_for(self, method: str, kind: Kind, likelihoods: bool = False) -> Model:
        """The model, if `method` can work with it."""
        if self.model is None:
            raise HarnessError(f"The method {method!r} needs a model. Add --model.")
        identity = self.model.identity
        if identity.kind != kind:
            raise WrongModel(
                f"The method {method!r} is for {kind} models, and {identity.name} is of the "
                f"{identity.kind} kind. These fit it: {', '.join(methods_for(identity.kind))}."
            )
        if likelihoods and not identity.has_head:
            instead = " These fit it: probe, probe-top5, mas, mas-top5." * (kind == "encoder")
            raise WrongModel(
                f"The method {method!r} needs a language-model head, and {identity.name} was "
                f"saved without one.{instead}"
            )
        return self.model

    def scoring_model(self, method: str, kind: Kind) -> Model:
        """The model, if it also gives the likelihood of a text."""
        model = self.model_for(method, kind, likelihoods=True)
        if not model.gives_likelihoods:
            raise WrongModel(
                f"The server returned no log-probabilities for a prompt, which {method!r} needs. "
                "Check the address and --model, or use --method generate."
            )
        return model

    def chat_model(self, method: str) -> Model:
        """The model, if it can write."""
        has_decoder = self.model is not None and self.model.identity.kind == "encoder-decoder"
        return self.model_for(method, "encoder-decoder" if has_decoder else "causal", True)


class Method(ABC):
    """A way to resolve problems. `fit` returns a new object and leaves the method as it was."""

    model: Model | None = None
    track: Track = "trained"
    needs_training: bool = True
    min_training: int = 1
    """The fewest training items with which `fit` makes sense."""
    fills_slot: bool = False
    """Whether it reads `harness.variants.fill`, whose results then enter the signature."""
    predicts_candidate: bool = False
    """Whether a score is the candidate's own probability, and so holds a liking for that place."""
    depends_on_order: bool = False
    """Whether it lists the candidates. Each item is then asked again, with `other_order` set."""

    @abstractmethod
    def fit(self, train: Sequence[Item]) -> Predictor: ...

    def can_train_on(self, problem: Problem) -> bool:
        return True

    def prepare(self, problems: Sequence[Problem]) -> None:  # noqa: B027
        """Is told of every problem first, so that one pass of the model can serve all folds."""

    @property
    def settings(self) -> dict[str, JsonValue]:
        """Whatever changes the predictions, besides the name, the model and the training."""
        return {}

    @property
    def exposure(self) -> Exposure:
        """The training behind this method, apart from what `fit` is given."""
        return declared_exposure(self.model)

    def texts(self, problem: Problem) -> list[str]:
        """Exactly what the model reads, for `resolve` and `show`."""
        return []

    def explain(self, problem: Problem) -> list[str]:
        """Lines that show how the problem is scored, for `resolve` and `show`."""
        return []


class ZeroShot(Method):
    """A method that needs no training: only `predict` is left to write."""

    track: Track = "zero-shot"
    needs_training = False

    def fit(self, train: Sequence[Item]) -> Predictor:
        return self

    @abstractmethod
    def predict(self, problems: Sequence[Problem]) -> list[Prediction]: ...
