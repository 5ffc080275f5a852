"""Cycles as the Gaussian processes take them: standardised numbers, and the groups that have a random effect."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples

from .state import State

# The variance that each grouping's effects are expected to have, where the targets' is 1. Most is given to what the
# plots of a station share. `_groups` adds two groupings for each label, with the `_LABEL_VARIANCE`.
_GROUPING_VARIANCES = {
    "plot": 0.03,
    "station": 0.15,
    "station_year": 0.15,
    "year": 0.03,
    "sowing_month": 0.03,
    "mishap": 1.0,
}
_LABEL_VARIANCE = 0.03
# Slopes learnt inside the recorded weather are trusted this many standard deviations outside it.
_REACH_DEVIATIONS = 0.5
# Roughly what a crop draws from the soil for a vapour deficit, and what the soil holds without rain. The other two keep
# the ratios steady in a short or cold season.
_MM_A_DAY_PER_KPA = 5
_SOIL_WATER_MM = 50
_LEAST_DEMAND_MM = 20
_LEAST_WARMTH_C_DAYS = 50
_YEAR = pd.Timedelta(days=365.25)
# Keeps a constant input from dividing by zero.
_TINY = 1e-9


def learn_encoding(samples: Samples, struck: np.ndarray) -> State:
    """What `encoded` needs: the `ranges` of the numbers, 4 × input, and the `levels`, which name every group."""
    numbers = _numbers(samples)
    return {
        "ranges": np.array([numbers.min(), numbers.max(), numbers.mean(), numbers.std(ddof=0) + _TINY]),
        "levels": np.unique(_groups(samples, struck)),
    }


def encoded(
    encoding: Mapping[str, np.ndarray], samples: Samples, struck: np.ndarray | bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The standardised inputs, row × input, and the groups' codes, row × grouping. A group never seen has code −1.

    `struck` marks the training rows that were in a recent mishap.
    """
    low, high, mean, deviation = encoding["ranges"]
    reach = _REACH_DEVIATIONS * deviation
    inputs = (_numbers(samples).to_numpy().clip(low - reach, high + reach) - mean) / deviation
    groups = _groups(samples, struck)
    codes = pd.Index(encoding["levels"]).get_indexer(groups.ravel()).reshape(groups.shape)
    return inputs, codes


def sowing_years(samples: Samples) -> np.ndarray:
    """For each row, the day of its sowing as a time in years."""
    return ((samples.keys["start"] - pd.Timestamp(0)) / _YEAR).to_numpy()


def is_management(samples: Samples) -> np.ndarray:
    """For each input, whether it is an attribute, the sowing date, or one of the two ratios for the whole season."""
    return _numbers(samples).columns.isin(
        [*samples.attributes, "sowing_sin", "sowing_cos", "dryness_season", "light_per_warmth_season"]
    )


def input_families(samples: Samples, used: np.ndarray) -> np.ndarray:
    """Used input × family, as 0 or 1. `rainfall_mm_p2` is of the families `rainfall_mm` and `p2`."""
    names = _numbers(samples).columns[used]
    variable_and_period = names.str.extract(r"(?s)^(.*?)(?:_(p\d+|season|last_week))?$")
    return pd.get_dummies(variable_and_period).to_numpy(float)


def expected_group_variances(samples: Samples) -> np.ndarray:
    """For each grouping, the variance of its effects before tuning."""
    return np.array([*_GROUPING_VARIANCES.values(), *[_LABEL_VARIANCE, _LABEL_VARIANCE] * samples.labels.shape[1]])


def groupings_kept_from_trees(samples: Samples) -> list[int]:
    """The places of the groupings that the trees are spared: plot, station, mishap and each label."""
    fixed = list(_GROUPING_VARIANCES)
    labels = [len(fixed) + 2 * place for place in range(samples.labels.shape[1])]
    return [fixed.index("plot"), fixed.index("station"), fixed.index("mishap"), *labels]


def _numbers(samples: Samples) -> pd.DataFrame:
    """The table with `_ratios`, and without the columns that stand for labels, which get random effects instead."""
    label_prefixes = tuple(f"{name}=" for name in samples.labels)
    table = samples.table[[name for name in samples.table if not name.startswith(label_prefixes)]]
    return pd.concat([table, _ratios(table)], axis="columns")


def _ratios(table: pd.DataFrame) -> pd.DataFrame:
    """Two ratios of the season's weather that agronomy knows to matter, and few seasons could not find.

    Dryness is the air's demand for water over the rain. Light for each degree-day is how much a crop can grow before
    it has run through its stages.
    """
    ratios = {}
    if "vapour_deficit_kpa_season" in table and "rainfall_mm_season" in table:
        demand_mm = _MM_A_DAY_PER_KPA * table["vapour_deficit_kpa_season"].clip(lower=0) * table["days_season"]
        supply_mm = table["rainfall_mm_season"].clip(lower=0) + _SOIL_WATER_MM
        ratios["dryness_season"] = np.log((demand_mm + _LEAST_DEMAND_MM) / supply_mm)
    if "radiation_mj_m2_season" in table and "growing_c_days_season" in table:
        warmth_c_days = table["growing_c_days_season"] + _LEAST_WARMTH_C_DAYS
        ratios["light_per_warmth_season"] = table["radiation_mj_m2_season"] / warmth_c_days
    return pd.DataFrame(ratios, index=table.index)


def _groups(samples: Samples, struck: np.ndarray | bool) -> np.ndarray:
    """Row × grouping: the name of the row's group. Stored models hold these names, so their form must stay."""
    keys = samples.keys
    harvest_year = keys["end"].dt.year.astype("str")
    sowing_month = (keys["start"].dt.year * 12 + keys["start"].dt.month).astype("str")
    station_year = keys["station"] + "|" + harvest_year
    fixed = {
        "plot": keys["site"],
        "station": keys["station"],
        "station_year": station_year,
        "year": harvest_year,
        "sowing_month": keys["station"] + "|" + sowing_month,
        "mishap": pd.Series(struck, keys.index).astype("str"),
    }
    groupings = [fixed[name] for name in _GROUPING_VARIANCES]
    for name in samples.labels:
        groupings.append(samples.labels[name])
        groupings.append(samples.labels[name] + "|" + station_year)
    # The grouping's number keeps a plot and a station of the same name apart.
    return np.column_stack([(f"{place}|" + names).to_numpy(str) for place, names in enumerate(groupings)])
