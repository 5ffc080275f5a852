"""All that the window and the printed outlook show for one as-of date, worked out without training anything."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.backtest import TrackRecord
from cropyield_desktop.forecasting.crop_model import CropHistory, CropModel
from cropyield_desktop.forecasting.issued import issued_record, with_changes
from cropyield_desktop.forecasting.outlook import Outlook, make_outlook
from cropyield_desktop.forecasting.overview import Overview
from cropyield_desktop.forecasting.supply import weekly_supply
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import Known, known_on
from cropyield_desktop.records.phases import recorded_days, with_estimates
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.stored import stored_model
from cropyield_desktop.training.validation import recipe_hash


@dataclass(frozen=True, eq=False)
class Plan:
    outlook: Outlook
    overview: Overview


@dataclass(frozen=True, eq=False)
class Snapshot:
    known: Known
    models: dict[str, CropModel]
    to_train: list[str]
    """Crops whose model is missing, or older than their records."""
    plan: Plan | None
    """None until every crop with something to forecast has a model."""
    issued: TrackRecord
    phases: pd.DataFrame
    """A row for each stretch of a cycle in one phase: `cycle_id`, `plot`, `phase`, `first`, `after_last`, `ahead`."""


def take_snapshot(
    workspace: Workspace, as_of: pd.Timestamp, choice: ModelChoice, earlier: dict[str, CropModel], job: Job
) -> Snapshot:
    """`earlier` models stand in until they are trained again, unless they learnt from something not yet known."""
    known = known_on(workspace.records(), as_of)
    typed = known.records.crops.set_index("crop")["expected_yield_kg_ha"]
    models, to_train, waiting = {}, [], False
    for crop in sorted(known.cycles["crop"].unique()):
        job.check()
        recipe = choice.recipe(crop)
        model, before = CropModel(CropHistory.of(known, crop), None, typed[crop]), earlier.get(crop)
        if rows := model.history.examples:
            same = before and before.trained and before.trained.recipe_hash == recipe_hash(recipe, rows)
            model = replace(model, trained=before.trained if before and same else stored_model(workspace, recipe, rows))
            if model.trained is None:
                to_train.append(crop)
                model = before if before and _may_stand_in(before, known) else model
                waiting |= model.trained is None and bool((known.open_cycles["crop"] == crop).any())
        models[crop] = model
    issued, plan = issued_record(workspace, known), None
    if not waiting:
        outlook = make_outlook(known, models, job)
        supply = with_changes(weekly_supply(outlook), issued.supply)
        plan = Plan(outlook, Overview.of(outlook, supply))
    return Snapshot(known, models, to_train, plan, issued, _phases(known, models, plan))


def _may_stand_in(model: CropModel, known: Known) -> bool:
    past = model.history.past
    return past is not None and past.cycles["closed_on"].max() <= known.as_of


def _phases(known: Known, models: dict[str, CropModel], plan: Plan | None) -> pd.DataFrame:
    columns, today = ["cycle_id", "plot", "phase", "first", "after_last"], day_number(known.as_of)
    parts = [pd.DataFrame(columns=columns, dtype=float)]
    for crop, cycles in known.cycles.groupby("crop"):
        calendar = models[crop].history.calendar
        bounds = with_estimates(recorded_days(known, cycles, calendar), calendar)
        if plan is not None:
            expected = plan.outlook.cycles["bounds"].reindex(cycles.index)
            bounds[expected.notna()] = np.reshape(expected.dropna().tolist(), (-1, bounds.shape[1]))
        # With no end recorded or expected, a cycle is drawn up to its close, or to today.
        ends = cycles["closed_on"].fillna(known.as_of).to_numpy("datetime64[D]").astype(float)
        bounds[:, 1:] = np.where(np.isnan(bounds[:, 1:]), ends[:, None], bounds[:, 1:])
        for phase in range(bounds.shape[1] - 1):
            parts.append(
                pd.DataFrame(
                    dict(
                        zip(
                            columns,
                            [cycles.index, cycles["plot"].array, phase, *bounds.T[phase : phase + 2]],
                            strict=True,
                        )
                    )
                )
            )
    phases = pd.concat(parts[1:] or parts)
    behind = phases.assign(after_last=phases["after_last"].clip(upper=today), ahead=False)
    ahead = phases.assign(first=phases["first"].clip(lower=today), ahead=True)
    return pd.concat([behind, ahead], ignore_index=True).query("after_last > first")
