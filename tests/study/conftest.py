from dataclasses import replace

import numpy as np
import pytest

from harness.models.model import Identity, Model
from harness.models.opening import Runtime, open_model
from harness.models.queries import Facts
from harness.splits import limit_items
from harness.tasks import load_task

LAYERS, HEADS = 6, 8


class PlantedBackend:
    """Noise, but for the heads in `signal[lang]`, which lean towards the right candidate."""

    device = "cpu"

    def __init__(self, items, signal, scale):
        self.items = {(item.problem.text, item.problem.slot): item for item in items}
        self.signal, self.scale = signal, scale

    def facts(self):
        return Facts(LAYERS, HEADS, mask_token="_")

    def attention(self, queries, depth, poolings):
        yield {place: self.values(query)[..., :depth, :] for place, query in enumerate(queries)}

    def values(self, query):
        rng = np.random.default_rng(list(query.text.encode()))
        values = rng.random((2, 2, 2, LAYERS, HEADS), np.float32)
        item = self.items[query.text, query.source]
        right = query.candidates.index(item.problem.candidates[item.answer - 1].span)
        for layer, head in self.signal.get(item.problem.lang, ()):
            values[right, ..., layer, head] += 0.7
        return values * self.scale


@pytest.fixture(scope="session")
def task():
    """60 items in each of three languages, and too few in Chinese to train on."""
    whole = load_task("wino6")
    items = [i for i in limit_items(whole.items, 60) if i.problem.lang in ("en", "fr", "ja")]
    items += [i for i in limit_items(whole.items, 16) if i.problem.lang == "zh"]
    return replace(whole, items=tuple(items))


@pytest.fixture(scope="session")
def planted(task):
    """Gives a model whose useful heads are known."""

    def model(scale=1.0, **signal):
        backend = PlantedBackend(task.items, signal, scale)
        return Model(Identity("planted", "local-0", "encoder", "float32"), lambda: backend, False)

    return model


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return open_model(tiny_folder("xlm-roberta"), Runtime(cache=False))
