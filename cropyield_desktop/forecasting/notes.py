"""What a reader of a forecast should know about how it was made."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import Progress
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.samples.cycles import Seasons
from cropyield_desktop.training.validation import MIN_ROWS
from cropyield_desktop.weather.daily import WeatherSource


def weather_notes(seasons: Seasons, count: int, today: int) -> list[str]:
    """For each of the `count` cycles behind these seasons, which of its days were not measured at its station."""
    rows = slice(None, None, len(seasons.bounds) // count)
    whole = replace(seasons, bounds=seasons.bounds[rows][:, [0, -1]], series=seasons.series[rows])
    so_far = replace(whole, bounds=np.minimum(whole.bounds, np.maximum(today, whole.bounds[:, :1])))
    counts = [
        part.days_from(source).max(axis=(1, 2), initial=0).astype(int)
        for part, source in (
            (so_far, WeatherSource.INTERPOLATED),
            (so_far, WeatherSource.NEARBY),
            (so_far, WeatherSource.NORMAL),
            (whole, WeatherSource.FORECAST),
        )
    ]
    notes = []
    for interpolated, nearby, normal, forecast in zip(*counts, strict=True):
        parts = [
            interpolated and _("{days} interpolated", days=interpolated),
            nearby and _("{days} from a nearby station", days=nearby),
            normal and _("{days} from earlier years", days=normal),
            forecast and _("{days} from the weather forecast", days=forecast),
        ]
        notes.append(_("Days of weather filled in: {parts}.", parts=listed(filter(None, parts))) if any(parts) else "")
    return notes if seasons.variables else [_("The workspace has no weather.")] * count


def cycle_notes(progress: Progress, model: CropModel, forecasts: pd.DataFrame, of_weather: np.ndarray) -> list[str]:
    stages = {
        "cut": _("Cut, but not yet weighed."),
        "overdue": _("Far past its expected harvest, so left out of the supply. Record what became of it."),
        "unsown": _("Its planned sowing was never recorded, so it is left out of the supply."),
    }
    operations, notes = model.history.calendar.operations, []
    rows = zip(
        progress.cycles.itertuples(),
        forecasts.itertuples(),
        progress.skipped,
        progress.repeated,
        of_weather,
        strict=True,
    )
    for cycle, forecast, skipped, repeated, weather in rows:
        estimated, twice = (
            [label(name) for name, so in zip(operations, marks, strict=False) if so] for marks in (skipped, repeated)
        )
        parts = [
            stages.get(cycle.stage),
            _basis(model),
            forecast.loss_pct > 0
            and _(
                "Includes a reported loss of {loss:g}%. The model alone gives {own}.",
                loss=forecast.loss_pct,
                own=amount("yield_kg_ha", forecast.model_yield_kg_ha),
            ),
            cycle.weighed_kg > 0 and _("{weight} picked so far.", weight=amount("weighed_kg", cycle.weighed_kg)),
            cycle.stage != "cut" and cycle.planned_harvest == forecast.harvest_date and _("Harvest date as planned."),
            estimated and _("Date estimated for: {operations}.", operations=listed(estimated)),
            twice and _("Recorded more than once, and the first counts: {operations}.", operations=listed(twice)),
            weather,
        ]
        notes.append(" ".join(str(part) for part in parts if part))
    return notes


def _basis(model: CropModel) -> str | None:
    if model.trained is None and np.isnan(model.typed_yield_kg_ha):
        return _("This crop has no history. Enter its expected yield and days to harvest under Records.")
    if model.trained is None:
        return _("This crop has no history, so the figures are those typed for it.")
    if model.trained.row_count < MIN_ROWS:
        return _("Only {count} past harvests, so this is their average.", count=model.trained.row_count)
    return None
