"""The paper's rows: which cycles it would keep, how it fills a missing day, and how it splits them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES, Totals
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.weather.daily import WeatherSource

MIN_CYCLES = 20


@dataclass(frozen=True, eq=False)
class StudyRows:
    by_phase: Samples
    by_season: Samples
    yield_kg_ha: np.ndarray
    missing_weather: pd.DataFrame
    """The paper's Table 3, before any cycle is left out."""
    left_out: int
    interpolated: int

    def first_phases(self, count: int) -> Samples:
        return replace(self.by_phase, sequence=self.by_phase.sequence[:, :count], mask=self.by_phase.mask[:, :count])


def study_rows(known: Known, history: CropHistory) -> StudyRows:
    past = history.past
    variables = [name for name in PAPER_VARIABLES if past and name in past.variables]
    if past is None or not variables:
        raise Refusal(
            _("The study needs finished cycles of {crop} and the weather that they grew in.", crop=history.crop)
        )
    columns = [past.variables.index(name) for name in variables]
    gaps, places = past.sources != WeatherSource.OBSERVED, past.bounds - past.first_day
    missing_days = Totals(gaps[..., columns].any(axis=2), past.series).sums(places[:, :1], places[:, -1:])[:, 0]
    kept = np.flatnonzero(missing_days <= 1)
    if len(kept) < MIN_CYCLES:
        raise Refusal(
            _(
                "The study needs {needed} cycles that miss at most one day of weather, and {crop} has {count}.",
                needed=MIN_CYCLES,
                crop=history.crop,
                count=len(kept),
            )
        )
    kept = kept[np.argsort(past.bounds[kept, -1], kind="stable")]
    shares = (
        past.days_from(*list(WeatherSource)[1:]).sum(axis=0) / np.maximum(np.diff(past.bounds).sum(axis=0), 1)[:, None]
    )
    missing = pd.DataFrame(
        100 * shares[:, columns], pd.RangeIndex(1, len(shares) + 1, name="phase"), pd.Index(variables, name="variable")
    )
    seasons = replace(
        past,
        cycles=past.cycles.iloc[kept],
        bounds=past.bounds[kept],
        series=past.series[kept],
        daily=_interpolated(past, gaps),
    )
    return StudyRows(
        cycle_samples(seasons, known.attributes),
        cycle_samples(replace(seasons, bounds=seasons.bounds[:, [0, -1]]), known.attributes),
        seasons.cycles["yield_kg_ha"].to_numpy(),
        missing.unstack().rename("missing_pct").reset_index(),
        len(missing_days) - len(kept),
        int((missing_days == 1).sum()),
    )


def _interpolated(seasons: Seasons, gaps: np.ndarray) -> np.ndarray:
    observed = np.where(gaps, np.nan, seasons.daily)
    lines = np.stack([pd.DataFrame(station).interpolate(limit_direction="both").to_numpy() for station in observed])
    # A station that never measured a variable has no line to draw. Its cycles are left out, but NaN would spread.
    return np.where(np.isnan(lines), seasons.daily, lines)
