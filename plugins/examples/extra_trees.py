"""A scikit-learn regressor as a plugin. It does not save itself, so the product fits it again when it is needed."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl


class ExtraTrees(Model):
    """scikit-learn's extremely randomised trees on the flat table."""

    name = "extra-trees"
    # Named as scikit-learn names them, so that they can be passed straight on.
    settings = (Setting("min_samples_leaf", 2, low=1, high=20), Setting("max_features", 0.3, low=0.1, high=1.0))

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        self.trees = ExtraTreesRegressor(**self.chosen, random_state=training.seed)
        self.trees.fit(samples.table, yield_kg_ha)

    def predict(self, samples: Samples) -> np.ndarray:
        return self.trees.predict(samples.table)


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `extra-trees`."""
    register(ExtraTrees)
