"""The default model."""

from collections.abc import Callable, Mapping
from importlib import import_module
from types import ModuleType

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Training, hookimpl


class Auto(Model):
    """A blend of kernel models, trees and the average, weighed by how each did on the latest records."""

    name = "auto"
    validates_itself = True

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.state, self.validated_kg_ha = _method(samples).fit(samples, yield_kg_ha, training)

    def predict(self, samples: Samples) -> np.ndarray:
        return _method(samples).predict(self.state, samples)

    def save(self) -> dict[str, np.ndarray]:
        return self.state

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.state = dict(state)


def _method(samples: Samples) -> ModuleType:
    # Imported late, so that listing the models loads neither SciPy nor XGBoost.
    return import_module(f"._auto_{samples.kind}", __package__)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    register(Auto)
