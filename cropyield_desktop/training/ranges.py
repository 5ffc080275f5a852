"""How wrong a model tends to be, learnt from its errors on later rows."""

import zlib
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

RANGE_QUANTILES = (0.1, 0.9)
# With no errors to learn from, a yield is taken to be good to a quarter. That guess counts for half at this many rows.
_PRIOR_SPREAD, _PRIOR_ROWS = 0.25, 8
_LEVELS = (np.arange(200) + 0.5) / 200
_NORMAL = np.array([NormalDist().inv_cdf(level) for level in _LEVELS])


@dataclass(frozen=True, eq=False)
class ErrorSpread:
    typical_kg_ha: float
    power: float
    """Errors grow with the predicted yield to this power."""
    quantiles: np.ndarray
    """Of errors over their scale, at `_LEVELS`."""
    shared: float
    """The correlation between the errors of crops that are harvested in one week."""

    @classmethod
    def learn(cls, validation: pd.DataFrame) -> "ErrorSpread":
        predicted = validation["predicted"].to_numpy()
        residuals = validation["observed"].to_numpy() - predicted
        if not len(residuals) or not predicted.any():
            return cls.unknown()
        typical, spreads = float(predicted.mean()), validation.get("spread", 1.0)

        def misfit(power: float) -> float:
            scales = _scale(predicted, typical, power) * spreads
            return float(np.log(np.abs(residuals / scales).mean() + 1e-12) + np.log(scales).mean())

        power = min((1.0, 0.5, 0.0), key=misfit)
        standard = np.asarray(residuals / (_scale(predicted, typical, power) * spreads))
        # Mirrored, because the lean of a few seasons' errors says little of the next.
        seen = np.quantile(np.concatenate([standard, -standard]), _LEVELS)
        trust = len(standard) ** 2 / (len(standard) ** 2 + _PRIOR_ROWS**2)
        quantiles = trust * seen + (1 - trust) * _PRIOR_SPREAD * _NORMAL
        return cls(typical, power, quantiles, _correlation(standard, validation["end"].dt.to_period("W").array.asi8))

    @classmethod
    def unknown(cls) -> "ErrorSpread":
        return cls(1.0, 1.0, _PRIOR_SPREAD * _NORMAL, 0.5)

    def added(self, predicted: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """Possible true yields, from predictions and standard normal draws."""
        errors = np.interp(normal, _NORMAL, self.quantiles)
        return np.maximum(predicted + errors * _scale(predicted, self.typical_kg_ha, self.power), 0)

    def range(self, predicted: np.ndarray, spreads: np.ndarray | float = 1.0) -> list[np.ndarray]:
        scale = _scale(predicted, self.typical_kg_ha, self.power) * spreads
        return [
            np.maximum(predicted + np.interp(level, _LEVELS, self.quantiles) * scale, 0) for level in RANGE_QUANTILES
        ]


def share_held(validation: pd.DataFrame) -> float:
    """How often the later half of the rows fell inside ranges that were learnt from the earlier half."""
    later = validation["end"] > validation["end"].median()
    low, high = ErrorSpread.learn(validation[~later]).range(
        validation["predicted"].to_numpy(), validation.get("spread", 1.0)
    )
    return float(validation["observed"].between(low, high)[later].mean())


def even_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    """For each name, evenly spaced chances in an order of its own, so that no other cycle can move its forecast."""
    orders = [np.random.default_rng(zlib.crc32(f"{purpose} {name}".encode())).permutation(count) for name in names]
    return (np.reshape(orders, (len(names), count)) + 0.5) / count


def normal_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    return np.interp(even_draws(names, count, purpose), _LEVELS, _NORMAL)


def _scale(predicted: np.ndarray, typical_kg_ha: float, power: float) -> np.ndarray:
    return typical_kg_ha * np.maximum(predicted / typical_kg_ha, 0.1) ** power


def _correlation(standard: np.ndarray, groups: np.ndarray) -> float:
    codes = pd.factorize(groups)[0]
    sums, squares, counts = (np.bincount(codes, weights) for weights in (standard, standard**2, None))
    pairs = (counts * (counts - 1)).sum()
    if pairs < 20 or not standard.any():
        return 0.5
    return float(np.clip((sums**2 - squares).sum() / pairs / np.mean(standard**2), 0, 1))
