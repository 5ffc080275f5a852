"""XGBoost with the first paper's settings and search grid."""

from collections.abc import Callable, Mapping

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

from ._shared import trees as _trees
from ._shared.paper_inputs import PREPARATION, flattened, learn_preparation, prepared

_GRID = (
    Setting("max_depth", 5, choices=(3, 4, 5, 6)),
    Setting("learning_rate", 0.1, choices=(0.01, 0.05, 0.1, 0.2)),
    Setting("subsample", 0.8, choices=(0.6, 0.8, 1.0)),
    Setting("colsample_bytree", 0.8, choices=(0.6, 0.8, 1.0)),
    Setting("gamma", 0, choices=(0, 1, 5)),
)


class PaperXGBoost(Model):
    """Boosted trees on phase weather, as published. For regions, on the flat table."""

    name = "xgboost"
    settings = (Setting("n_estimators", 1000, choices=(100, 500, 1000)), *_GRID, *PREPARATION)
    gpu_from_rows = 50_000

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.preparation = learn_preparation(_raw_inputs(samples), self.chosen)
        if samples.kind == "regions":
            # One region's yield level is another's outlier.
            self.preparation[:2] = [[-np.inf], [np.inf]]
        watched = training.validation and (self._inputs(training.validation[0]), training.validation[1])
        parameters = {setting.name: self.chosen[setting.name] for setting in _GRID}
        self.trees = _trees.grow(
            self._inputs(samples), yield_kg_ha, parameters, self.chosen["n_estimators"], training, watched
        )

    def predict(self, samples: Samples) -> np.ndarray:
        return _trees.predict(self.trees, self._inputs(samples))

    def save(self) -> dict[str, np.ndarray]:
        return {"preparation": self.preparation, "trees": self.trees}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.preparation, self.trees = state["preparation"], state["trees"]

    def _inputs(self, samples: Samples) -> np.ndarray:
        return prepared(_raw_inputs(samples), self.preparation)


def _raw_inputs(samples: Samples) -> np.ndarray:
    return flattened(samples) if samples.kind == "cycles" and samples.channels else samples.table.to_numpy()


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    register(PaperXGBoost)
