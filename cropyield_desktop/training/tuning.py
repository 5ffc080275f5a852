"""A random search over a model's declared ranges, scored on validation rows alone."""

import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.plugin import Setting
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.workers import Workers
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.scores import scores
from cropyield_desktop.training.validation import split_in_time

MIN_CYCLES = 20
_REPEATS_BEFORE_EXHAUSTED = 500


class _OutOfTime(BaseException):
    pass


def tune(
    recipe: Recipe, rows: Examples, budget_s: float, device: str, keep: Callable[[dict[str, Any]], None], job: Job
) -> pd.DataFrame:
    """The trials, best first. Each new best is given to `keep` at once, so cancelling loses nothing."""
    searched = [setting for setting in recipe.model.settings if _is_searched(setting)]
    if not searched:
        raise Refusal(_("The model {name} declares no ranges to search.", name=recipe.model.name))
    if len(rows[1]) < MIN_CYCLES:
        raise Refusal(_("Tuning needs at least {count} yields.", count=MIN_CYCLES))
    training, validation = (rows.take(part) for part in split_in_time(rows[0])[:2])
    started, trials, best = time.monotonic(), [], math.inf

    def by_the_clock(_fraction: float, _text: str) -> None:
        if (spent := (time.monotonic() - started) / budget_s) > 1:
            raise _OutOfTime
        job.report(spent, _("Tuning {model}", model=recipe.model.name))

    candidates = _candidates(recipe, searched)
    with Workers() as workers, suppress(_OutOfTime):
        while batch := list(islice(candidates, workers.count)):
            tasks = [FitTask(replace(recipe, chosen=chosen), training, validation, may_fail=True) for chosen in batch]
            for chosen, fitted in zip(
                batch, fit_all(tasks, device, replace(job, on_progress=by_the_clock), workers), strict=True
            ):
                result = scores(validation[1], fitted.predicted_kg_ha)
                trials.append({setting.name: chosen[setting.name] for setting in searched} | result)
                if result["rmse"] < best:
                    best = result["rmse"]
                    keep(chosen)
    if np.isinf(best):
        raise Refusal(_("No trial gave a result within {seconds:g} seconds. Allow more time.", seconds=budget_s))
    return pd.DataFrame(trials).sort_values("rmse").round({"rmse": 1, "mape": 2, "r2": 3})


def _is_searched(setting: Setting) -> bool:
    ranged = setting.low is not None and setting.high is not None
    return setting.tune and (ranged or bool(setting.choices) or isinstance(setting.default, bool))


def _candidates(recipe: Recipe, searched: list[Setting]) -> Iterator[dict[str, Any]]:
    """The present settings first, so that tuning never ends worse than it began."""
    chance, chosen, seen, repeats = random.Random(recipe.seed), recipe.settings, [], 0
    while repeats < _REPEATS_BEFORE_EXHAUSTED:
        repeats = repeats + 1 if chosen in seen else 0
        if not repeats:
            seen.append(chosen)
            yield chosen
        chosen = recipe.settings | {setting.name: _draw(setting, chance) for setting in searched}


def _draw(setting: Setting, chance: random.Random) -> Any:
    low, high = setting.low, setting.high
    if setting.choices or low is None or high is None:
        return chance.choice(setting.choices or (True, False))
    # A range that spans orders of magnitude is searched evenly over them.
    value = low * (high / low) ** chance.random() if 0 < 20 * low < high else chance.uniform(low, high)
    return round(value) if isinstance(setting.default, int) else min(max(float(f"{value:.3g}"), low), high)
