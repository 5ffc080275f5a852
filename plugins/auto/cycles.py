"""`auto` for cycles: two Gaussian processes, boosted trees and the average, blended."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples, Training

from .._shared import trees as _trees
from ..average import Average
from .blend import blend_weights
from .gaussian_process import TUNING_ROWS, Posterior, posteriors, tune

State = dict[str, np.ndarray]
# Weather process, management process, trees, average.
_PRIOR_WEIGHTS = np.array([0.35, 0.35, 0.2, 0.1])
_TREES = {"max_depth": 4, "eta": 0.06, "colsample_bynode": 0.25, "subsample": 0.8, "min_child_weight": 5, "max_bin": 64}
_TREE_ROUNDS = 250
_FEW_CYCLES = 15


def fit(samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> tuple[State, np.ndarray]:
    """The fitted state, and each row's prediction from earlier rows."""
    order = np.argsort(samples.keys["end"].to_numpy(), kind="stable")
    samples, yield_kg_ha = samples.take(order), yield_kg_ha[order]
    folds = samples.forward_folds()
    counts = [*(len(earlier) for earlier, _later in folds), len(samples)]
    numbers = _numbers(samples)
    groups = _groups(samples)
    roots = np.sqrt(yield_kg_ha)
    shared = {
        "ranges": np.array([numbers.min(), numbers.max(), numbers.mean(), numbers.std(ddof=0) + 1e-9]),
        "levels": np.unique(groups),
        "root_scale": np.array([roots.mean(), roots.std() + 1e-9]),
    }
    # Square roots suit effects that multiply, as logarithms do, and take a failed crop's zero in their stride.
    targets = (roots - roots.mean()) / shared["root_scale"][1]
    inputs, codes = _encoded(shared, samples)
    seasons = (samples.keys["station"] + samples.keys["start"].dt.strftime(" %G %V")).to_numpy()
    freedom = float(np.clip(len(set(seasons)) ** 0.5 / 12, 0.3, 1.5))
    group_priors = np.array([0.03, 0.15, 0.15] + [0.03] * (codes.shape[1] - 3))
    # Tuned without the last fold, which then shows how the sizes do on rows that they never saw.
    tuning = _tuning_rows(samples.keys.iloc[: counts[max(0, len(counts) - 2)] if freedom > 1 else None], training.seed)

    def process(columns: np.ndarray, rows: np.ndarray, stage: Training) -> Iterator[Posterior]:
        families = _families(numbers.columns[columns])
        chosen = inputs[:, columns]
        sizes = tune(chosen[rows], codes[rows], targets[rows], families, freedom, group_priors, stage.job.report)
        return posteriors(sizes, chosen, codes, targets[:, None], counts, training.seed)

    weather = process(np.ones(inputs.shape[1], bool), tuning, replace(training, job=training.job.part(0, 0.45)))
    management = process(_management(samples), tuning, replace(training, job=training.job.part(0.45, 0.6)))
    validated = np.full((len(samples), len(_PRIOR_WEIGHTS)), np.nan)
    for index, (count, *fitted) in enumerate(zip(counts, weather, management, strict=True)):
        stage = replace(training, job=training.job.part(0.6, 1).step(index, len(counts)))
        earlier, average = samples.take(np.arange(count)), Average()
        average.fit(earlier, yield_kg_ha[:count], stage)
        # Trees are poor at the many small effects of plots and varieties, so they get what those leave.
        lasting = fitted[0].effects[codes[:count, _lasting(samples)], 0].sum(axis=1)
        trees = _trees.grow(earlier.table.to_numpy(), targets[:count] - lasting, _TREES, _TREE_ROUNDS, stage)
        parts = {"weather": asdict(fitted[0]), "management": asdict(fitted[1]), "average": average.save()}
        state = shared | {f"{part}.{name}": values for part, arrays in parts.items() for name, values in arrays.items()}
        state["trees"] = trees
        if index < len(folds):
            validated[folds[index][1]] = _predict_parts(state, samples.take(folds[index][1]))
    seen = ~np.isnan(validated[:, 0])
    # Stations share their year's weather, so the evidence is counted in months of harvest, not in rows.
    evidence = samples.keys["end"][seen].dt.to_period("M").nunique()
    weights = blend_weights(validated[seen], yield_kg_ha[seen], _PRIOR_WEIGHTS, evidence)
    caution = _FEW_CYCLES**2 / (_FEW_CYCLES**2 + len(samples) ** 2)
    state["weights"] = (1 - caution) * weights + caution * np.array([0, 0, 0, 1])
    return state, (validated @ state["weights"])[np.argsort(order)]


def predict(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    return _predict_parts(state, samples) @ state["weights"]


def _predict_parts(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    def part(name: str) -> State:
        return {key.removeprefix(f"{name}."): values for key, values in state.items() if key.startswith(f"{name}.")}

    inputs, codes = _encoded(state, samples)
    weather, management, average = Posterior(**part("weather")), Posterior(**part("management")), Average()
    average.load(part("average"))
    lasting = weather.effects[codes[:, _lasting(samples)], 0].sum(axis=1)
    trees = _trees.predict(state["trees"], samples.table.to_numpy()) + lasting
    standard = np.column_stack(
        [weather.predict(inputs, codes), management.predict(inputs[:, _management(samples)], codes), trees]
    )
    mean, spread = state["root_scale"]
    return np.column_stack([np.maximum(standard * spread + mean, 0) ** 2, average.predict(samples)])


def _numbers(samples: Samples) -> pd.DataFrame:
    labels = tuple(f"{name}=" for name in samples.labels)
    return samples.table[[name for name in samples.table if not name.startswith(labels)]]


def _management(samples: Samples) -> np.ndarray:
    """The inputs that are not weather. A model of them alone holds up where seasons are too few to learn weather."""
    return _numbers(samples).columns.isin([*samples.attributes, "sowing_sin", "sowing_cos"])


def _groups(samples: Samples) -> np.ndarray:
    """Row × grouping, each level named so that it belongs to one grouping only."""
    keys = samples.keys
    year, month = keys["end"].dt.year.astype("str"), (keys["start"].dt.year * 12 + keys["start"].dt.month).astype("str")
    season = keys["station"] + "|" + year
    groupings = [keys["site"], keys["station"], season, year, keys["station"] + "|" + month]
    for name in samples.labels:
        groupings += [samples.labels[name], samples.labels[name] + "|" + season]
    return np.column_stack([(f"{place}|" + levels).to_numpy(str) for place, levels in enumerate(groupings)])


def _lasting(samples: Samples) -> list[int]:
    """The groupings that outlast a season: plot, station and each label."""
    return [0, 1, *range(5, 5 + 2 * samples.labels.shape[1], 2)]


def _encoded(state: Mapping[str, np.ndarray], samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    low, high, mean, spread = state["ranges"]
    # Slopes learnt inside the recorded weather are not trusted far outside it.
    inputs = (_numbers(samples).to_numpy().clip(low - spread / 2, high + spread / 2) - mean) / spread
    groups = _groups(samples)
    return inputs, pd.Index(state["levels"]).get_indexer(groups.ravel()).reshape(groups.shape)


def _families(names: pd.Index) -> np.ndarray:
    split = names.str.extract(r"(?s)^(.*?)(?:_(p\d+|season|last_week))?$")
    return pd.get_dummies(split).to_numpy(float)


def _tuning_rows(keys: pd.DataFrame, seed: int) -> np.ndarray:
    """A sample that keeps several rows of each plot that it takes, or plot effects could not be told from noise."""
    random = np.random.default_rng(seed)
    sites = pd.factorize(keys["site"])[0]
    rows = random.permutation(len(keys))
    wanted = TUNING_ROWS * max(1, len(keys) // (8 * (sites.max() + 1)))
    rows = rows[np.argsort(random.permutation(sites.max() + 1)[sites[rows]], kind="stable")][:wanted]
    return np.sort(random.permutation(rows)[:TUNING_ROWS])
