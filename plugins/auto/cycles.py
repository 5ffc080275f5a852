"""`auto` for cycles: a blend of two Gaussian processes, boosted trees and the average.

The `weather` process sees every input. The `management` process sees only two ratios of the season's weather, and holds
up where seasons are too few to learn more. Both, and the trees, work on the square root of the yield: like a logarithm
it suits effects that multiply, and unlike one it can take a failed crop's zero.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Samples, Training

from .._shared import trees
from ..average import Average
from .blend import blend_weights
from .cycle_inputs import (
    encoded,
    expected_group_variances,
    groupings_kept_from_trees,
    input_families,
    is_management,
    learn_encoding,
    sowing_years,
)
from .gaussian_process import Posterior, Sizes, TrainingPoints, posteriors
from .mishaps import struck_lately
from .size_tuning import Effort, Priors, drawn_lots, prior_deviation, sample_by_plot, tune_sizes
from .state import State, part_of, under_prefix

# In the order of the columns of `_predict_parts`, where the average follows them.
_PRIOR_WEIGHTS = {"weather": 0.4, "management": 0.4, "trees": 0.2}
# With this many cycles, half the weight goes to the average. The folds give it none: it knows nothing of management,
# so whatever it won by the luck of a few seasons would shrink the effects of fertilizer or variety.
_HALF_AVERAGE_CYCLES = 15
# Shallow trees that each see few inputs, since many of the inputs say nearly the same. No leaf is so small that
# one yield could move it far.
_TREE_PARAMETERS = {
    "max_depth": 4,
    "eta": 0.12,
    "colsample_bynode": 0.25,
    "min_child_weight": 10,
    "max_bin": 64,
}
# A leaf is believed by half at this many rows, where yields are all noise, and at fewer the less noise they have.
_LEAF_PRIOR_ROWS = 200
# A judgement: at that small step, enough rounds for the trees to stop changing much.
_TREE_ROUNDS = 120
# A step of tuning takes time with the cube of the rows. The management process has far fewer sizes to find.
_WEATHER_EFFORT = Effort(rows=800, steps=30)
_MANAGEMENT_EFFORT = Effort(rows=450, steps=20)
# How far along the progress bar is when each process has been tuned.
_WEATHER_TUNED = 0.55
_MANAGEMENT_TUNED = 0.6
# Keeps yields that are all the same from dividing by zero.
_TINY = 1e-9


def fit(samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> State:
    """The fitted state."""
    by_harvest = np.argsort(samples.keys["end"].to_numpy(), kind="stable")
    samples = samples.take(by_harvest)
    yield_kg_ha = yield_kg_ha[by_harvest]
    state, validated_parts = _fit_parts(samples, yield_kg_ha, training)
    state["weights"] = _part_weights(validated_parts, yield_kg_ha, samples.keys["end"])
    return state


def predict(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    """Each row's yield in kg/ha."""
    return _predict_parts(state, samples) @ state["weights"]


def _fit_parts(samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> tuple[State, np.ndarray]:
    """For rows in order of harvest: the parts fitted on them all, and row × part, the kg/ha predicted on the folds."""
    folds = samples.forward_folds()
    # In this order each fold trains on the first so many rows. The last fit, which is kept, takes them all.
    row_counts = [*(len(earlier) for earlier, _later in folds), len(samples)]
    roots = np.sqrt(yield_kg_ha)
    root_mean = roots.mean()
    root_deviation = roots.std() + _TINY
    struck = struck_lately(samples, yield_kg_ha)
    encoding = learn_encoding(samples, struck) | {"root_scale": np.array([root_mean, root_deviation])}
    inputs, codes = encoded(encoding, samples, struck)
    observed = TrainingPoints(inputs, codes, sowing_years(samples), targets=(roots - root_mean) / root_deviation)

    every_input = np.ones(inputs.shape[1], bool)
    management_inputs = is_management(samples)
    weather_stage = replace(training, job=training.job.part(0, _WEATHER_TUNED))
    management_stage = replace(training, job=training.job.part(_WEATHER_TUNED, _MANAGEMENT_TUNED))
    weather_sizes = _tuned_sizes(samples, observed, every_input, row_counts, _WEATHER_EFFORT, weather_stage)
    management_sizes = _tuned_sizes(
        samples, observed, management_inputs, row_counts, _MANAGEMENT_EFFORT, management_stage
    )
    lots = drawn_lots(samples.keys["name"], training.seed)
    weather_fits = posteriors(weather_sizes, observed.with_inputs(every_input), row_counts, lots)
    management_fits = posteriors(management_sizes, observed.with_inputs(management_inputs), row_counts, lots)

    tree_parameters = _TREE_PARAMETERS | {"lambda": _LEAF_PRIOR_ROWS * weather_sizes.noise_variance}
    validated_parts = np.full((len(samples), len(_PRIOR_WEIGHTS) + 1), np.nan)
    for index, (count, weather, management) in enumerate(zip(row_counts, weather_fits, management_fits, strict=True)):
        stage = replace(training, job=training.job.part(_MANAGEMENT_TUNED, 1).step(index, len(row_counts)))
        earlier = samples.take(np.arange(count))
        average = Average()
        average.fit(earlier, yield_kg_ha[:count], stage)
        # Trees are poor at the many small effects of plots and varieties, so they get what those leave.
        tree_targets = observed.targets[:count] - _effects_kept_from_trees(weather, codes[:count], samples)
        state = {
            **encoding,
            "root_noise": np.array(weather_sizes.noise_variance * root_deviation**2),
            **under_prefix("weather", asdict(weather)),
            **under_prefix("management", asdict(management)),
            **under_prefix("average", average.save()),
            "trees": trees.grow(earlier.table.to_numpy(), tree_targets, tree_parameters, _TREE_ROUNDS, stage),
        }
        if index < len(folds):
            _earlier, later = folds[index]
            validated_parts[later] = _predict_parts(state, samples.take(later))
    return state, validated_parts


def _tuned_sizes(
    samples: Samples,
    observed: TrainingPoints,
    used: np.ndarray,
    row_counts: list[int],
    effort: Effort,
    training: Training,
) -> Sizes:
    """The sizes of a process over the `used` inputs."""
    sowing_weeks = samples.keys["station"] + samples.keys["start"].dt.strftime(" %G %V")
    priors = Priors(
        families=input_families(samples, used),
        deviation=prior_deviation(len(set(sowing_weeks))),
        group_variances=expected_group_variances(samples),
    )
    keys = samples.keys
    if priors.deviation > 1 and len(row_counts) > 1:
        # With weeks to spare, the last fold is left out, and then shows how the sizes do on rows that they never saw.
        keys = keys.iloc[: row_counts[-2]]
    tuning_rows = sample_by_plot(keys["site"], drawn_lots(keys["name"], training.seed), effort.rows, training.seed)
    return tune_sizes(observed.with_inputs(used).take(tuning_rows), priors, effort.steps, training.job.report)


def _part_weights(validated_parts: np.ndarray, yield_kg_ha: np.ndarray, harvests: pd.Series) -> np.ndarray:
    """Each part's weight: fitted on the forward folds, and then drawn toward the average where cycles are few."""
    validated = ~np.isnan(validated_parts[:, 0])
    # Stations share their year's weather, so the evidence is counted in months of harvest, not in rows.
    months = harvests[validated].to_numpy("datetime64[M]")
    prior = np.array(list(_PRIOR_WEIGHTS.values()))
    weights = blend_weights(validated_parts[validated, :-1], yield_kg_ha[validated], prior, months)
    caution = _HALF_AVERAGE_CYCLES**2 / (_HALF_AVERAGE_CYCLES**2 + len(yield_kg_ha) ** 2)
    return np.append((1 - caution) * weights, caution)


def _predict_parts(state: Mapping[str, np.ndarray], samples: Samples) -> np.ndarray:
    """Row × part, in kg/ha."""
    inputs, codes = encoded(state, samples)
    years = sowing_years(samples)
    weather = Posterior(**part_of(state, "weather"))
    management = Posterior(**part_of(state, "management"))
    average = Average()
    average.load(part_of(state, "average"))
    standard_roots = np.column_stack(
        [
            weather.predict(inputs, codes, years),
            management.predict(inputs[:, is_management(samples)], codes, years),
            trees.predict(state["trees"], samples.table.to_numpy()) + _effects_kept_from_trees(weather, codes, samples),
        ]
    )
    root_mean, root_deviation = state["root_scale"]
    roots = np.maximum(standard_roots * root_deviation + root_mean, 0)
    # The mean of a square is more than the square of the mean, which matters in a crop that varies widely.
    return np.column_stack([roots**2 + state["root_noise"], average.predict(samples)])


def _effects_kept_from_trees(process: Posterior, codes: np.ndarray, samples: Samples) -> np.ndarray:
    """For each row of `codes`, the sum of the random effects of its plot, station, mishap and labels."""
    return process.effects[codes[:, groupings_kept_from_trees(samples)], 0].sum(axis=1)
