"""The first paper's preparation of its inputs, learnt from training rows only."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cropyield_desktop.plugin import Samples, Setting

PREPARATION = (
    Setting("winsorize", True, tune=False),
    Setting("scaling", "z-score", choices=("none", "min-max", "z-score"), tune=False),
)


def flattened(samples: Samples) -> np.ndarray:
    """One variable's phases after another, as in the paper's Table 2."""
    return samples.sequence.transpose(0, 2, 1).reshape(len(samples), -1)


def learn_preparation(inputs: np.ndarray, chosen: Mapping[str, Any]) -> np.ndarray:
    """Four rows: each input's lower bound, upper bound, centre and scale."""
    first, third = np.quantile(inputs, [0.25, 0.75], axis=0).reshape(2, -1)
    reach = 1.5 * (third - first) if chosen["winsorize"] else np.inf
    clipped = inputs.clip(first - reach, third + reach)
    centre, scale = {
        "none": (np.zeros_like(first), np.ones_like(first)),
        "min-max": (clipped.min(axis=0), np.ptp(clipped, axis=0)),
        "z-score": (clipped.mean(axis=0), clipped.std(axis=0)),
    }[chosen["scaling"]]
    return np.array([first - reach, third + reach, centre, np.where(scale > 1e-9, scale, 1.0)])


def prepared(inputs: np.ndarray, preparation: np.ndarray) -> np.ndarray:
    low, high, centre, scale = preparation
    return ((inputs.clip(low, high) - centre) / scale).astype(np.float32)
