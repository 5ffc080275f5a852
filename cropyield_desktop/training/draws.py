"""Random draws that are the same in every run, and that share as much as past errors did."""

import zlib
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np
import pandas as pd

# A distribution is kept as its quantiles at these evenly spaced chances, fine enough to interpolate between.
CHANCES = (np.arange(200) + 0.5) / 200
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf(chance) for chance in CHANCES])

# Each name takes one of this many shuffles, turned by some places, so that two hardly ever have the same.
_SHUFFLES = 1021
# Judgements: with nothing to learn from, half of an error's variance is its station's, and half of that is the whole
# crop's. That guess counts as much as this many periods with harvests.
_PRIOR_STATION_SHARE = 0.5
_PRIOR_CROP_SHARE = 0.25
_PRIOR_PERIODS = 2


@dataclass(frozen=True)
class Sharing:
    """The correlation between the errors of two cycles that are harvested at about the same time."""

    at_one_station: float = _PRIOR_STATION_SHARE
    between_stations: float = _PRIOR_CROP_SHARE

    @classmethod
    def learn(cls, errors: np.ndarray, stations: np.ndarray, periods: np.ndarray) -> "Sharing":
        """From past errors, each with its station and the number of the period in which it came."""
        if not errors.any():
            return cls()
        standard = errors / np.sqrt(np.mean(errors**2))
        by_station = _pair_sums(standard, [periods, stations]).groupby(level=0).sum()
        between = _pair_sums(standard, [periods]) - by_station
        at_one_station = _correlation(by_station, _PRIOR_STATION_SHARE)
        return cls(at_one_station, min(_correlation(between, _PRIOR_CROP_SHARE), at_one_station))

    def normal_draws(self, cycles: pd.DataFrame, count: int, purpose: str) -> np.ndarray:
        """Cycle × draw, standard normal. `cycles` has `cycle`, `station` and `crop`."""
        shares = {
            "crop": self.between_stations,
            "station": self.at_one_station - self.between_stations,
            "cycle": 1 - self.at_one_station,
        }
        normal = np.zeros((len(cycles), count))
        for column, share in shares.items():
            places, names = pd.factorize(cycles[column])
            normal += np.sqrt(share) * normal_draws(list(names), count, f"{purpose} of {column}")[places]
        return normal

    def even_draws(self, cycles: pd.DataFrame, count: int, purpose: str) -> np.ndarray:
        """Cycle × draw: evenly spaced chances, in the order of the `normal_draws`."""
        return chances_by_rank(self.normal_draws(cycles, count, purpose))


def even_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    """Name × draw: evenly spaced chances between 0 and 1, shuffled.

    The name and the purpose alone seed the order, so that no other cycle can move a cycle's forecast.
    """
    seeds = np.array([zlib.crc32(f"{purpose} {name}".encode()) for name in names], int)
    turns, shuffles = np.divmod(seeds, _SHUFFLES)
    orders = (_shuffles(count)[shuffles] + turns[:, None]) % count
    return (orders + 0.5) / count


def normal_draws(names: pd.Series | list[str], count: int, purpose: str) -> np.ndarray:
    """Name × draw: the `even_draws` as values of a standard normal distribution."""
    return np.interp(even_draws(names, count, purpose), CHANCES, NORMAL_QUANTILES)


def chances_by_rank(draws: np.ndarray) -> np.ndarray:
    """Row × draw: evenly spaced chances, the lowest for each row's lowest draw."""
    count = draws.shape[1]
    chances = np.empty(draws.shape)
    np.put_along_axis(chances, np.argsort(draws, axis=1), (np.arange(count) + 0.5) / count, axis=1)
    return chances


def weighted_picks(weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Row × draw: the position in `weights`, row × choice, at which each chance's share of them is reached."""
    row_count, choice_count = weights.shape
    rows = np.arange(row_count)[:, None]
    # Each row's running shares go from its own number to the next, so that one search serves them all.
    running = rows + weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)
    return np.searchsorted(running.ravel(), rows + chances) - rows * choice_count


@cache
def _shuffles(count: int) -> np.ndarray:
    return np.random.default_rng(0).permuted(np.tile(np.arange(count, dtype=np.int32), (_SHUFFLES, 1)), axis=1)


def _pair_sums(errors: np.ndarray, keys: list[np.ndarray]) -> pd.DataFrame:
    """For each group, the number of ordered `pairs` of its errors, and the sum of their `products`."""
    sums = pd.DataFrame({"count": 1, "errors": errors, "squares": errors**2}).groupby(keys).sum()
    # The square of a sum, less the squares, leaves the products of all pairs.
    products = sums["errors"] ** 2 - sums["squares"]
    return pd.DataFrame({"pairs": sums["count"] * (sums["count"] - 1), "products": products})


def _correlation(by_period: pd.DataFrame, prior: float) -> float:
    """The mean product of a pair, from 0 to 1, drawn toward the prior where few periods have pairs."""
    period_count = (by_period["pairs"] > 0).sum()
    if not period_count:
        return prior
    seen = np.clip(by_period["products"].sum() / by_period["pairs"].sum(), 0, 1)
    return float((period_count * seen + _PRIOR_PERIODS * prior) / (period_count + _PRIOR_PERIODS))
