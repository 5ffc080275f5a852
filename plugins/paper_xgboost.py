"""XGBoost with the first paper's settings and search grid, from its section 4."""

from collections.abc import Callable, Mapping

import numpy as np

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

from ._shared import trees
from ._shared.paper_inputs import PREPARATION_SETTINGS, in_table_2_order, learn_preparation, prepared, without_bounds

# These go to XGBoost under their own names.
_TREE_SETTINGS = (
    Setting("max_depth", 5, choices=(3, 4, 5, 6)),
    Setting("learning_rate", 0.1, choices=(0.01, 0.05, 0.1, 0.2)),
    Setting("subsample", 0.8, choices=(0.6, 0.8, 1.0)),
    Setting("colsample_bytree", 0.8, choices=(0.6, 0.8, 1.0)),
    Setting("gamma", 0, choices=(0, 1, 5)),
)


class PaperXGBoost(Model):
    """Boosted trees on phase weather, as published. For regions, on the flat table."""

    name = "xgboost"
    settings = (Setting("n_estimators", 1000, choices=(100, 500, 1000)), *_TREE_SETTINGS, *PREPARATION_SETTINGS)
    # A judgement, not a measurement: a small table does not repay starting a GPU.
    gpu_from_rows = 50_000

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.preparation = learn_preparation(_raw_inputs(samples), self.chosen)
        if samples.kind == "regions":
            # One region's yield level is another's outlier.
            self.preparation = without_bounds(self.preparation)
        validation = None
        if training.validation:
            later_samples, later_kg_ha = training.validation
            validation = (self._prepared_inputs(later_samples), later_kg_ha)
        parameters = {setting.name: self.chosen[setting.name] for setting in _TREE_SETTINGS}
        inputs = self._prepared_inputs(samples)
        rounds = self.chosen["n_estimators"]
        self.trees = trees.grow(inputs, yield_kg_ha, parameters, rounds, training, validation=validation)

    def predict(self, samples: Samples) -> np.ndarray:
        return trees.predict(self.trees, self._prepared_inputs(samples))

    def save(self) -> dict[str, np.ndarray]:
        return {"preparation": self.preparation, "trees": self.trees}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.preparation = state["preparation"]
        self.trees = state["trees"]

    def _prepared_inputs(self, samples: Samples) -> np.ndarray:
        return prepared(_raw_inputs(samples), self.preparation)


def _raw_inputs(samples: Samples) -> np.ndarray:
    """Row × input: the paper's phase weather where there is any, and otherwise the flat table."""
    if samples.kind == "cycles" and samples.channels:
        return in_table_2_order(samples)
    return samples.table.to_numpy()


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `xgboost`."""
    register(PaperXGBoost)
