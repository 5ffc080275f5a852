"""Replaying history: the forecasts that would have been made, beside what happened."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropHistory, CropModel
from cropyield_desktop.forecasting.outlook import FORECAST_COLUMNS, Outlook, make_outlook
from cropyield_desktop.forecasting.supply import deliveries, weekly_supply
from cropyield_desktop.records.days import dates_of
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import Known, known_on
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.stored import stored_model
from cropyield_desktop.training.validation import train

# The replay trains again once a crop's history has grown by this share.
RETRAIN_GROWTH = 0.03
MAX_DATES = 5000
_END_OF_TIME = pd.Timestamp("2262-01-01")


@dataclass(frozen=True, eq=False)
class TrackRecord:
    forecasts: pd.DataFrame
    supply: pd.DataFrame


def backtest(
    workspace: Workspace,
    records: Records,
    first: pd.Timestamp,
    last: pd.Timestamp,
    every_days: int,
    choice: ModelChoice,
    job: Job,
) -> TrackRecord:
    hindsight = known_on(records, _END_OF_TIME)
    dates = pd.date_range(first, max(first, last), freq=f"{every_days}D")
    if last < first or len(dates) > MAX_DATES:
        raise Refusal(
            _(
                "A backtest needs from 1 to {most} dates, and {first} to {last} gives none or more.",
                most=MAX_DATES,
                first=first.date(),
                last=last.date(),
            )
        )
    forecasts, supplies = [], []
    for outlook in _replay(workspace, records, dates, choice, job):
        forecasts.append(outlook.table()[FORECAST_COLUMNS].assign(as_of=outlook.known.as_of))
        supplies.append(weekly_supply(outlook).assign(as_of=outlook.known.as_of))
    return TrackRecord(*with_outcomes(pd.concat(forecasts), pd.concat(supplies), hindsight))


def with_outcomes(forecasts: pd.DataFrame, supply: pd.DataFrame, hindsight: Known) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Forecasts, indexed by cycle id, and supply, each with `as_of` first and with what was later observed."""
    cycles = hindsight.cycles
    outcomes = pd.DataFrame(
        {
            "observed_yield_kg_ha": cycles["yield_kg_ha"].where(cycles["outcome"] != "abandoned"),
            "observed_harvest_date": cycles["harvest"],
        }
    )
    weighed = deliveries(hindsight)
    weighed = weighed.assign(week_start=dates_of(weighed["week"].to_numpy()))[["week_start", "crop", "observed_kg"]]
    supply = supply.merge(weighed, "left", on=["week_start", "crop"])
    # A week is only known to have been empty once the records have passed its end.
    over = supply["week_start"] + pd.Timedelta(days=6) <= hindsight.cycles["last_operation"].max()
    supply = supply.assign(observed_kg=supply["observed_kg"].fillna(0).round().where(over))
    forecasts = forecasts.assign(**{name: values.reindex(forecasts.index) for name, values in outcomes.items()})
    return forecasts[["as_of", *forecasts.columns.drop("as_of")]], supply[["as_of", *supply.columns.drop("as_of")]]


def _replay(
    workspace: Workspace, records: Records, dates: pd.DatetimeIndex, choice: ModelChoice, job: Job
) -> Iterator[Outlook]:
    typed = records.crops.set_index("crop")["expected_yield_kg_ha"]
    models: dict[str, CropModel] = {}
    learnt_from: dict[str, int] = {}
    for index, as_of in enumerate(dates):
        stage, known = job.step(index, len(dates)), known_on(records, as_of)
        stage.report(0, _("Replaying {date}", date=as_of.date()))
        for crop in known.open_cycles["crop"].unique():
            count = len(known.finished(crop))
            if crop not in models or not count or count > learnt_from[crop] * (1 + RETRAIN_GROWTH):
                history = CropHistory.of(known, crop)
                # These models are not stored, or a replay would push the current ones out of the workspace.
                rows = history.examples
                recipe = choice.recipe(crop)
                trained = rows and (stored_model(workspace, recipe, rows) or train(recipe, rows, choice.device, stage))
                models[crop], learnt_from[crop] = CropModel(history, trained, typed[crop]), count
        yield make_outlook(known, dict(models), stage)
