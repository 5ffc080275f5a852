"""How the simulated bok choy develops and what it yields. The figures are made up."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# The first paper's operations, with the degree-days from sowing at which each is due.
OPERATIONS = {"sowing": 0, "fertilization_1": 140, "thinning": 285, "fertilization_2": 420, "harvest": 640}
_FERTILIZATIONS = [place for place, name in enumerate(OPERATIONS) if name.startswith("fertilization")]
# Development follows the temperature between these, and never quite stops.
_BASE_C = 4
_CEILING_C = 28
_LEAST_DAILY_C_DAYS = 1
_SHORTEST_CYCLE_DAYS = 25
_LONGEST_CYCLE_DAYS = 50
# Deviations of the logarithm: between plots, and then by chance for each phase and each yield.
_FERTILITY_DEVIATION = 0.07
_DRAINAGE_DEVIATION = 0.3
_SLOWNESS_DEVIATION = 0.03
_PHASE_LENGTH_DEVIATION = 0.07
_YIELD_DEVIATION = 0.03

# The canopy closes along an S-curve, and is half closed at this share of the season.
_CANOPY_HALF_CLOSED = 0.45
_CANOPY_STEEPNESS = 9
# Leaves make less use of each further ray, and half of the most they can at the second figure.
_MOST_USABLE_MJ_M2 = 30
_HALF_SATURATION_MJ_M2 = 20
_KG_HA_PER_MJ_M2 = 150
# Light is used best at this temperature, and about a third as well this far from it.
_BEST_C = 20
_TOLERANCE_C = 14
# Losses are taken from the logarithm of the yield, so a small one is that share of it.
_HEAT_FROM_C = 33
_LOSS_PER_HEAT_C_DAY = 0.006
_FLOOD_FROM_MM = 60
_LOSS_PER_FLOOD_MM = 0.0016
# Rain in the days from a fertilization washes it out. This much does three quarters of the most harm.
_WASHING_DAYS = 3
_WASHING_MM = 80
_MOST_WASHING_LOSS = 0.12


@dataclass(frozen=True)
class PlotTraits:
    """How a plot differs from the usual, as factors near 1."""

    fertility: float
    drainage: float
    slowness: float
    """Of the degree-days that its crops need."""

    @classmethod
    def drawn(cls, random: np.random.Generator) -> "PlotTraits":
        """A new plot's traits."""
        return cls(
            fertility=random.lognormal(sigma=_FERTILITY_DEVIATION),
            drainage=random.lognormal(sigma=_DRAINAGE_DEVIATION),
            slowness=random.lognormal(sigma=_SLOWNESS_DEVIATION),
        )


class BokChoy:
    """The crop under one station's weather. A day is a position among the weather's rows."""

    def __init__(self, weather: pd.DataFrame) -> None:
        self._daily = {name: values.to_numpy() for name, values in weather.items()}
        daily_c_days = (self._daily["temperature_c"].clip(max=_CEILING_C) - _BASE_C).clip(min=_LEAST_DAILY_C_DAYS)
        self._c_days_before = np.append(0, daily_c_days.cumsum())

    def operation_days(self, sowing_day: int, plot: PlotTraits, random: np.random.Generator) -> np.ndarray:
        """The day of each of the `OPERATIONS`."""
        usual_c_days = np.diff(list(OPERATIONS.values()))
        chance = random.lognormal(sigma=_PHASE_LENGTH_DEVIATION, size=len(usual_c_days))
        due_c_days = np.append(0, usual_c_days * plot.slowness * chance).cumsum()
        days = np.searchsorted(self._c_days_before, self._c_days_before[sowing_day] + due_c_days)
        days = np.minimum(days, sowing_day + _LONGEST_CYCLE_DAYS)
        days[-1] = max(days[-1], sowing_day + _SHORTEST_CYCLE_DAYS)
        return days

    def yield_kg_ha(self, operation_days: np.ndarray, plot: PlotTraits, random: np.random.Generator) -> float:
        """Light caught by a growing canopy, less heat stress, flooding and fertiliser washed out by rain."""
        season = slice(operation_days[0], operation_days[-1])
        season_share = np.linspace(0, 1, season.stop - season.start)
        canopy = 1 / (1 + np.exp(-_CANOPY_STEEPNESS * (season_share - _CANOPY_HALF_CLOSED)))
        heat_c_days = (np.maximum(self._daily["temperature_max_c"][season] - _HEAT_FROM_C, 0) * canopy).sum()
        flood_mm = np.maximum(self._daily["rainfall_mm"][season] - _FLOOD_FROM_MM, 0).sum() / plot.drainage
        loss = _LOSS_PER_HEAT_C_DAY * heat_c_days + _LOSS_PER_FLOOD_MM * flood_mm + self._washing_loss(operation_days)
        grown_kg_ha = self._unharmed_kg_ha(season, canopy) * np.exp(-loss)
        return float(plot.fertility * grown_kg_ha * random.lognormal(sigma=_YIELD_DEVIATION))

    def _unharmed_kg_ha(self, season: slice, canopy: np.ndarray) -> float:
        radiation_mj_m2 = self._daily["radiation_mj_m2"][season]
        usable_mj_m2 = _MOST_USABLE_MJ_M2 * radiation_mj_m2 / (radiation_mj_m2 + _HALF_SATURATION_MJ_M2)
        efficiency = np.exp(-(((self._daily["temperature_c"][season] - _BEST_C) / _TOLERANCE_C) ** 2))
        return _KG_HA_PER_MJ_M2 * (canopy * usable_mj_m2 * efficiency).sum()

    def _washing_loss(self, operation_days: np.ndarray) -> float:
        rainfall_mm = self._daily["rainfall_mm"]
        washing_mm = sum(rainfall_mm[day : day + _WASHING_DAYS].sum() for day in operation_days[_FERTILIZATIONS])
        return _MOST_WASHING_LOSS * np.tanh(washing_mm / _WASHING_MM)
