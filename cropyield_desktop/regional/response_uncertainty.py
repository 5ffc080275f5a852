"""How uncertain a model's response to a change of climate is."""

import numpy as np
import pandas as pd

from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training.validation import ValidatedModel

# However well a model validates, its response is not taken to be known better than this share of itself.
_MIN_RELATIVE_DOUBT = 0.25
_RESAMPLES = 40
_PENALTY = 0.05


def relative_doubt(trained: ValidatedModel, rows: Examples) -> pd.Series:
    """By crop: how far from 1 the slope of observed on predicted departures lay, over the validation years."""
    checked = trained.validation
    level = rows[0].table["level_kg_ha"][checked.index]
    predicted, observed = checked["predicted"] - level, checked["observed"] - level
    sums = (
        pd.DataFrame({"both": predicted * observed, "own": predicted**2})
        .groupby([checked["crop"], checked["end"]])
        .sum()
    )
    total = sums.groupby(level="crop").sum()
    slope = total["both"] / total["own"]
    scatter = np.sqrt(((sums["both"] - sums["own"].mul(slope, level="crop")) ** 2).groupby(level="crop").sum())
    return np.hypot(slope - 1, scatter / total["own"]).clip(_MIN_RELATIVE_DOUBT, 1)


def sampling_doubt_pct(rows: Examples, crops: pd.Series, shifts: dict[str, np.ndarray]) -> np.ndarray:
    """Series × year: how much a linear response to these shifts varies when the past years are drawn again.

    A warming of every month adds up many slopes that are each mostly noise, so even its sign can be in doubt.
    """
    samples, yield_kg_ha = rows
    names = [name for name in shifts if name in samples.table]
    doubt = np.zeros((len(crops), next(iter(shifts.values())).shape[1] if shifts else 1))
    for crop, places in samples.keys.groupby("crop").indices.items() if names else ():
        weather = samples.table[names].to_numpy()[places]
        scale = weather.std(axis=0) + 1e-9
        departures = (yield_kg_ha / samples.table["level_kg_ha"].to_numpy() - 1).clip(-1, 1.5)[places]
        both = np.column_stack([weather / scale, departures - departures.mean()])
        years = samples.keys["end"].to_numpy()[places]
        products = np.array([both[years == year].T @ both[years == year] for year in np.unique(years)])
        drawn = np.tensordot(np.random.default_rng(0).exponential(size=(_RESAMPLES, len(products))), products, 1)
        slopes = np.linalg.solve(drawn[:, :-1, :-1] + _PENALTY * len(places) * np.eye(len(names)), drawn[:, :-1, -1:])
        of_crop = (crops == crop).to_numpy()
        moved = np.stack([shifts[name][of_crop] for name in names], axis=-1) / scale
        doubt[of_crop] = 100 * (moved @ slopes[..., 0].T).std(axis=-1)
    return doubt
