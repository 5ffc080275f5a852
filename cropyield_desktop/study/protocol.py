"""The paper's cleaning: a cycle that misses more than a day of weather is left out, and one day is interpolated.

Only the study leaves cycles out. A user's cycle always gets a forecast.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.cycles import Seasons, cycle_samples
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES, RunningTotals
from cropyield_desktop.samples.samples import Examples, Samples
from cropyield_desktop.study.published import beside_published
from cropyield_desktop.weather.gaps import WeatherSource

MISSING_WEATHER_COLUMNS: Columns = {
    "variable": "one of the paper's weather variables",
    "phase": "the phase, from 1",
    "missing_pct": "the share of all cycles' days in that phase on which it was not observed",
    "published_missing_pct": "the same in the paper's Table 3",
}
# From the paper's section 3.1.
_MAX_MISSING_DAYS = 1
# A judgement. The last 15% are tested, which is then three cycles.
_MIN_CYCLES = 20


@dataclass(frozen=True, eq=False)
class StudyCycles:
    """The cycles that the paper would keep, in order of harvest."""

    by_phase: Samples
    by_season: Samples
    """The same cycles, each as a single phase from sowing to harvest."""
    yield_kg_ha: np.ndarray
    missing_weather: pd.DataFrame
    """With the `MISSING_WEATHER_COLUMNS`, counted before any cycle is left out."""
    left_out: int
    interpolated: int
    """The number of cycles that were kept with one interpolated day."""

    @property
    def phase_count(self) -> int:
        """The number of the crop's phases."""
        return self.by_phase.sequence.shape[1]

    def first_phases(self, count: int) -> Examples:
        """The cycles with only so many phases in their sequence."""
        samples = replace(self.by_phase, sequence=self.by_phase.sequence[:, :count], mask=self.by_phase.mask[:, :count])
        return Examples(samples, self.yield_kg_ha)

    def whole_season(self) -> Examples:
        """The cycles with their weather taken over the whole season."""
        return Examples(self.by_season, self.yield_kg_ha)


def study_cycles(known: Known, history: CropHistory) -> StudyCycles:
    """The crop's finished cycles, cleaned as in the paper. Refuses if too few are left."""
    past = history.past
    if past is None or not _paper_variables(past):
        raise Refusal(
            _("The study needs finished cycles of {crop} and the weather that they grew in.", crop=history.crop)
        )
    missing_days = _missing_days(past)
    kept = np.flatnonzero(missing_days <= _MAX_MISSING_DAYS)
    if len(kept) < _MIN_CYCLES:
        raise Refusal(
            _(
                "The study needs {needed} cycles that miss at most one day of weather, and {crop} has {count}.",
                needed=_MIN_CYCLES,
                crop=history.crop,
                count=len(kept),
            )
        )
    harvest_days = past.bounds[kept, -1]
    kept = kept[np.argsort(harvest_days, kind="stable")]
    by_phase = replace(
        past,
        cycles=past.cycles.iloc[kept],
        bounds=past.bounds[kept],
        series=past.series[kept],
        daily=_interpolated(past),
    )
    by_season = replace(by_phase, bounds=by_phase.bounds[:, [0, -1]])
    return StudyCycles(
        by_phase=cycle_samples(by_phase, known.attributes),
        by_season=cycle_samples(by_season, known.attributes),
        yield_kg_ha=by_phase.cycles["yield_kg_ha"].to_numpy(),
        missing_weather=_missing_weather_table(past),
        left_out=len(missing_days) - len(kept),
        interpolated=int(np.count_nonzero(missing_days[kept])),
    )


def _paper_variables(seasons: Seasons) -> dict[str, int]:
    """Those of the paper's variables that the seasons have, each with its place among theirs."""
    return {name: seasons.variables.index(name) for name in PAPER_VARIABLES if name in seasons.variables}


def _missing_days(seasons: Seasons) -> np.ndarray:
    """For each cycle, the number of days on which any of the paper's variables was not observed."""
    sources = seasons.sources[..., list(_paper_variables(seasons).values())]
    is_missing = (sources != WeatherSource.OBSERVED).any(axis=2)
    bounds = seasons.bounds - seasons.first_day
    return RunningTotals(is_missing, seasons.series).sums(bounds[:, :1], bounds[:, -1:])[:, 0]


def _missing_weather_table(seasons: Seasons) -> pd.DataFrame:
    variables = _paper_variables(seasons)
    filled_sources = [source for source in WeatherSource if source != WeatherSource.OBSERVED]
    missing_days = seasons.days_from(*filled_sources).sum(axis=0)[:, list(variables.values())]
    days_by_phase = np.diff(seasons.bounds).sum(axis=0)
    shares = missing_days / np.maximum(days_by_phase, 1)[:, None]
    grid = pd.DataFrame(
        100 * shares,
        index=pd.RangeIndex(1, len(shares) + 1, name="phase"),
        columns=pd.Index(list(variables), name="variable"),
    )
    return beside_published("missing_weather", grid.unstack().rename("missing_pct").reset_index())


def _interpolated(seasons: Seasons) -> np.ndarray:
    """Station × day × variable, with a straight line through every gap, in place of the product's own filling."""
    observed = np.where(seasons.sources == WeatherSource.OBSERVED, seasons.daily, np.nan)
    lines = np.stack([pd.DataFrame(station).interpolate(limit_direction="both").to_numpy() for station in observed])
    # A station that never measured a variable has no line to draw. Its cycles are left out, but NaN would spread.
    return np.where(np.isnan(lines), seasons.daily, lines)
