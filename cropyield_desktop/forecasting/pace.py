"""A crop's pace: the thermal time by which it grows, and how much of it is left after each operation."""

from dataclasses import dataclass, replace

import numpy as np

from cropyield_desktop.forecasting.thermal_time import (
    PlainDays,
    ThermalClock,
    ThermalScale,
    fit_thermal_scale,
    past_times,
)
from cropyield_desktop.forecasting.time_to_go import TimeToGo
from cropyield_desktop.records.phases import PhaseCalendar
from cropyield_desktop.samples.cycles import Seasons

# By judgement, as for yields: fewer cycles than this are too few to fit anything to.
_MIN_CYCLES = 8


@dataclass(frozen=True, eq=False)
class Pace:
    """All that tells when a crop's remaining operations will come."""

    scale: ThermalScale
    time_to_go: list[TimeToGo]
    """One for each boundary that can be the latest, which is all but the harvest."""

    @classmethod
    def learn(cls, past: Seasons | None, calendar: PhaseCalendar) -> "Pace":
        """The pace of the crop's past cycles, or a guess from its usual duration where they are too few."""
        boundaries = range(len(calendar.operations))
        timed = None if past is None else _from_sowing_to_harvest(past)
        if timed is None or len(timed.cycles) < _MIN_CYCLES:
            return cls(PlainDays(), [TimeToGo.guess(calendar, latest) for latest in boundaries])
        scale = fit_thermal_scale(timed)
        times = past_times(timed, scale)
        sown = timed.bounds[:, 0]
        return cls(scale, [TimeToGo.learn(timed.cycles, sown, times, latest) for latest in boundaries])

    def clock(self, daily: np.ndarray, variables: tuple[str, ...], first_day: int) -> ThermalClock:
        """The crop's clock in this weather, which is series × day × variable from the day number `first_day`."""
        return ThermalClock(self.scale.daily_rates(daily, variables), first_day)


def _from_sowing_to_harvest(past: Seasons) -> Seasons:
    """Those seasons whose sowing and harvest are both on record. A crop that failed says nothing of the pace."""
    cycles = past.cycles
    timed = (cycles["sown"].notna() & cycles["harvest"].notna() & (cycles["outcome"] == "harvested")).to_numpy()
    return replace(past, cycles=cycles[timed], bounds=past.bounds[timed], series=past.series[timed])
