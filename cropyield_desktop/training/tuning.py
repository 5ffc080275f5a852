"""The hyperparameter search: random within a time budget, and scored on validation examples alone."""

import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from cropyield_desktop.plugin import Setting
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _, ngettext
from cropyield_desktop.runtime.workers import Workers
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training.doubts import believed
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.scores import SCORE_DECIMALS, scores
from cropyield_desktop.training.validation import split_in_time

# A judgement: 15% of these are three yields to score on, and fewer would choose by chance alone.
_MIN_EXAMPLES_TO_TUNE = 20
# Settings with few choices run out. After this many repeats in a row, an untried one is taken not to exist.
_REPEATS_BEFORE_EXHAUSTED = 500
# A judgement: where `high` is more than this many times `low`, even draws would hardly ever try the low end.
_LOG_SCALE_FROM_RATIO = 20
# So that a drawn value reads well in the settings form.
_SIGNIFICANT_DIGITS = 3

TRIAL_SCORE_COLUMNS: Columns = {
    "rmse": "Root mean square error on the validation examples, in kg/ha. NaN, like the others, if the fit failed.",
    "mape": "Mean absolute percentage error on them.",
    "r2": "The share of their variance that is explained.",
}


class _OutOfTime(BaseException):
    """Like `Cancelled`, not an `Exception`, so that it passes through a model's fit."""


def tune(
    recipe: Recipe, examples: Examples, budget_s: float, device: str, keep: Callable[[dict[str, Any]], None], job: Job
) -> pd.DataFrame:
    """The trials, best first: a column for each setting that was searched, then `TRIAL_SCORE_COLUMNS`.

    The settings of each new best are given to `keep` at once, so cancelling loses nothing.
    """
    searched = [setting for setting in recipe.model.settings if _is_searched(setting)]
    if not searched:
        raise Refusal(_("The model {name} declares no ranges to search.", name=recipe.model.name))
    if len(examples.samples) < _MIN_EXAMPLES_TO_TUNE:
        raise Refusal(
            ngettext(
                "Tuning needs at least {count} yield.", "Tuning needs at least {count} yields.", _MIN_EXAMPLES_TO_TUNE
            )
        )

    trials = []
    best_rmse = math.inf
    timed_job = _within_budget(job, budget_s, _("Tuning {model}", model=recipe.model.name))
    with Workers() as workers, suppress(_OutOfTime):
        for chosen, trial_scores in _trials(recipe, searched, examples, device, timed_job, workers):
            trials.append({setting.name: chosen[setting.name] for setting in searched} | trial_scores)
            if trial_scores["rmse"] < best_rmse:
                best_rmse = trial_scores["rmse"]
                keep(chosen)
    if math.isinf(best_rmse):
        raise Refusal(
            ngettext(
                "No trial gave a result within {seconds:g} second. Allow more time.",
                "No trial gave a result within {seconds:g} seconds. Allow more time.",
                math.ceil(budget_s),
                seconds=budget_s,
            )
        )
    return pd.DataFrame(trials).sort_values("rmse").round(SCORE_DECIMALS)


def _within_budget(job: Job, budget_s: float, text: str) -> Job:
    """The job with its progress measured by the clock. A report after the budget is spent raises `_OutOfTime`."""
    started = time.monotonic()

    def on_progress(_fraction: float, _text: str) -> None:
        share_spent = (time.monotonic() - started) / budget_s
        if share_spent > 1:
            raise _OutOfTime
        job.report(share_spent, text)

    return replace(job, on_progress=on_progress)


def _trials(
    recipe: Recipe, searched: list[Setting], examples: Examples, device: str, job: Job, workers: Workers
) -> Iterator[tuple[dict[str, Any], dict[str, float]]]:
    """Each candidate's settings with its scores. As many are fitted at a time as there are workers."""
    training_positions, validation_positions, _test_positions = split_in_time(examples.samples)
    training = believed(examples.take(training_positions))
    validation = believed(examples.take(validation_positions))
    candidates = _candidates(recipe, searched)
    while batch := list(islice(candidates, workers.count)):
        tasks = [FitTask(replace(recipe, chosen=chosen), training, validation, may_fail=True) for chosen in batch]
        for chosen, fitted in zip(batch, fit_all(tasks, device, job, workers), strict=True):
            yield chosen, scores(validation.yield_kg_ha, fitted.predicted_kg_ha)


def _is_searched(setting: Setting) -> bool:
    has_range = setting.low is not None and setting.high is not None
    is_switch = isinstance(setting.default, bool)
    return setting.tune and (has_range or is_switch or bool(setting.choices))


def _candidates(recipe: Recipe, searched: list[Setting]) -> Iterator[dict[str, Any]]:
    """Values for all the settings, none twice. The present ones come first, so that tuning never ends worse."""
    yield recipe.settings
    tried = [recipe.settings]
    chance = random.Random(recipe.seed)
    repeats = 0
    while repeats < _REPEATS_BEFORE_EXHAUSTED:
        chosen = recipe.settings | {setting.name: _draw(setting, chance) for setting in searched}
        if chosen in tried:
            repeats += 1
        else:
            repeats = 0
            tried.append(chosen)
            yield chosen


def _draw(setting: Setting, chance: random.Random) -> Any:
    """A random value for a setting that is searched."""
    if setting.choices:
        return chance.choice(setting.choices)
    if setting.low is None or setting.high is None:
        return chance.choice((True, False))
    value = _draw_between(setting.low, setting.high, chance)
    if isinstance(setting.default, int):
        return round(value)
    rounded = float(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    return min(max(rounded, setting.low), setting.high)


def _draw_between(low: float, high: float, chance: random.Random) -> float:
    if low > 0 and high > _LOG_SCALE_FROM_RATIO * low:
        return low * (high / low) ** chance.random()
    return chance.uniform(low, high)
