"""A saved probe as a method: it needs no training, and knows what it has seen."""

from collections.abc import Sequence

from pydantic import JsonValue

from harness.content.hashing import digest
from harness.methods.attention import filler, is_located, read_attention
from harness.methods.base import Exposure, Predictor, ZeroShot
from harness.methods.linear import heaviest
from harness.methods.probe import FittedProbe
from harness.methods.probe_files import SavedProbe
from harness.models.model import Model
from harness.models.queries import MEAN, TO_CANDIDATE
from harness.schema import Item, Prediction, Problem

_HEADS_EXPLAINED = 5


class Pretrained(ZeroShot):
    model: Model
    track = "trained"

    def __init__(self, model: Model, saved: SavedProbe) -> None:
        saved.check_model(model.identity)
        self.model, self._saved = model, saved
        self._weights = saved.head_weights()
        self._predictor = FittedProbe(model, self._weights)

    def fit(self, train: Sequence[Item]) -> Predictor:
        return self._predictor

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        return self._predictor.predict(problems)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {"filler": filler(self.model), "probe": digest(self._saved.weights, length=8)}

    @property
    def exposure(self) -> Exposure:
        own = Exposure((self._saved.training,), frozenset(self._saved.fingerprints))
        return super().exposure | own

    def explain(self, problem: Problem) -> list[str]:
        if not is_located(problem):
            return []
        top = heaviest(self._weights.ravel(), min(_HEADS_EXPLAINED, len(self._saved.weights)))
        heads = [divmod(int(index), self._saved.heads) for index in top]
        [attention] = read_attention(self.model, [problem], max(heads)[0] + 1)
        lines = []
        for layer, head in heads:
            sides = zip(problem.candidates, attention[:, TO_CANDIDATE, MEAN], strict=True)
            looks = ", ".join(f"{option.text} {side[layer, head]:.3f}" for option, side in sides)
            weight = self._weights[layer, head]
            lines.append(f"layer {layer}, head {head} (weight {weight:+.1f}): {looks}")
        return lines
