"""The default model. It has one method for `cycles` and another for `regions`.

Unless a comment gives a source, the constants in this package are judgements. docs/figures.md has the scores that they
give together.
"""

from collections.abc import Callable, Mapping
from types import ModuleType

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Training, hookimpl

from . import cycles, regions


class Auto(Model):
    """A blend of kernel models, trees and the average, weighed by how each did on the latest records."""

    name = "auto"
    version = "2"

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        import scipy.linalg  # noqa: F401 - its BLAS can be limited only once it is loaded
        from threadpoolctl import threadpool_limits

        # NumPy and SciPy each bring a pool of spinning threads, and on few cores the two only get in each other's way.
        with threadpool_limits(1, "blas"):
            self.state = _method_for(samples).fit(samples, yield_kg_ha, training)

    def predict(self, samples: Samples) -> np.ndarray:
        return _method_for(samples).predict(self.state, samples)

    def save(self) -> dict[str, np.ndarray]:
        return self.state

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.state = dict(state)


def _method_for(samples: Samples) -> ModuleType:
    return cycles if samples.kind == "cycles" else regions


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `auto`."""
    register(Auto)
