"""What a crop's cycles would have been expected to give in each of the last weeks, beside what they gave.

It is quick because it takes each cycle's yield and first cut from the validation, in the weather as it turned out. Its
errors are therefore those that the draws of the weather leave.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.cut_draws import draw_cuts, remaining_kg_ha
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar
from cropyield_desktop.forecasting.progress import RECENTLY_TENDED_DAYS, overdue_after
from cropyield_desktop.records.days import day_number, day_numbers, monday
from cropyield_desktop.training.draws import even_draws

# By judgement, the weeks for which a planner makes promises.
WEEKS_AHEAD = 3
# The plain rules: the mean of the last week, and of the last four.
PLAIN_RULE_WEEKS = (1, 4)
# Judgements: the latest Sundays with crops in the field are replayed, from up to two years, with this many draws.
_SUNDAYS = 30
_WEEKS_SEARCHED = 104
_DRAWS = 100


@dataclass(frozen=True, eq=False)
class ReplayedWeeks:
    """A row for each of `WEEKS_AHEAD` after each replayed Sunday."""

    sundays: np.ndarray
    draws_kg: np.ndarray
    """Row × draw: the cycles' total."""
    plain_kg: np.ndarray
    """Row × plain rule."""
    cut_kg: np.ndarray


def replay_weeks(model: CropModel) -> ReplayedWeeks:
    """The replay of the weeks that the records have passed."""
    replay = _Replay(model)
    last_sunday = monday(np.array(last_recorded_day(model) + 1)) - 1
    sundays = [sunday for sunday in last_sunday - 7 * np.arange(1, _WEEKS_SEARCHED) if len(replay.standing_on(sunday))]
    sundays = sundays[:_SUNDAYS]
    week_ends = np.add.outer(np.array(sundays, int), 7 * np.arange(1, WEEKS_AHEAD + 1)).ravel()
    made_on = np.repeat(np.array(sundays, int), WEEKS_AHEAD)
    draws_kg = np.reshape([replay.weekly_draws_kg(sunday) for sunday in sundays], (-1, _DRAWS))
    is_over = week_ends <= last_sunday
    return ReplayedWeeks(
        sundays=made_on[is_over],
        draws_kg=draws_kg[is_over],
        plain_kg=plain_rules_kg(model, made_on[is_over]),
        cut_kg=_cut_kg(model, week_ends[is_over], day_count=7),
    )


def plain_rules_kg(model: CropModel, days: np.ndarray) -> np.ndarray:
    """Day × plain rule: the weekly weight that each gives at the end of that day."""
    return np.column_stack([_cut_kg(model, days, 7 * weeks) / weeks for weeks in PLAIN_RULE_WEEKS])


def last_recorded_day(model: CropModel) -> int:
    """Today, or the day up to which the records are taken to be complete if the clerk is behind."""
    weekend_days = 2
    last_operation = day_numbers(model.known.cycles["last_operation"].dropna()).max(initial=0)
    return int(min(day_number(model.known.as_of), last_operation + weekend_days))


def _cut_kg(model: CropModel, last_days: np.ndarray, day_count: int) -> np.ndarray:
    """The believed weight of the cuts in so many days up to each of these."""
    cuts = model.cuts.sort_values("day")
    running_kg = np.append(0, cuts["believed_kg"].fillna(0).cumsum())
    first, after_last = np.searchsorted(cuts["day"], [last_days - day_count, last_days], side="right")
    return running_kg[after_last] - running_kg[first]


def _believed_areas_ha(model: CropModel) -> pd.Series:
    """By cycle id. Where a yield is doubted and its weight is not, the area is the one that would have given that."""
    believed_kg = model.cuts.groupby("cycle_id")["believed_kg"].sum()
    implied_ha = believed_kg[believed_kg > 0] / model.history.doubted_kg_ha
    return implied_ha.combine_first(model.known.cycles["area_ha"])


class _Replay:
    """The cycles of the crop's `PaceHistory`, as they stood on earlier Sundays."""

    def __init__(self, model: CropModel) -> None:
        self._model = model
        cycles = model.pace.history.cycles
        self._cycles = cycles
        self._sown = day_numbers(cycles["sown"])
        self._ended = np.nan_to_num(day_numbers(cycles["harvest"].fillna(cycles["closed_on"])), nan=np.inf)
        self._area_ha = _believed_areas_ha(model).reindex(cycles.index).to_numpy()
        self._validated_kg_ha = model.validated_kg_ha.reindex(cycles["cycle"]).to_numpy()
        self._given_kg_ha = (
            cycles["yield_kg_ha"]
            .drop(model.history.doubted_kg_ha.index, errors="ignore")
            .reindex(cycles.index)
            .to_numpy()
        )

        cuts = model.cuts[model.cuts["cycle_id"].isin(cycles.index) & ~model.cuts["is_thinning"]]
        self._cut_rows = cycles.index.get_indexer(cuts["cycle_id"])
        self._cut_days = cuts["day"].to_numpy()
        self._cut_kg_ha = cuts["believed_kg"].to_numpy() / self._area_ha[self._cut_rows]

        self._pace_chances = model.pace.sharing.even_draws(cycles, _DRAWS, "pace")
        self._pattern_chances = even_draws(cycles["cycle"], _DRAWS, "pattern")
        self._normal = model.errors.sharing.normal_draws(cycles, _DRAWS, "error")

    def standing_on(self, sunday: int) -> np.ndarray:
        """The positions of the cycles that stood then. There are none before anything could be learnt."""
        patterns = self._model.patterns
        had_pace = (self._model.pace.history.fold_days <= sunday).any()
        had_pattern = (patterns.known_from[patterns.weights > 0] <= sunday).any()
        had_yield = np.isfinite(self._given_kg_ha[self._ended <= sunday]).any()
        stood = (self._sown <= sunday) & (sunday < self._ended) & np.isfinite(self._area_ha)
        return np.flatnonzero(stood & (had_pace and had_pattern and had_yield))

    def weekly_draws_kg(self, sunday: int) -> np.ndarray:
        """Week × draw, for the `WEEKS_AHEAD` after it."""
        model = self._model
        rows = self.standing_on(sunday)
        so_far = self._cuts_so_far(sunday, rows)
        first_cuts = model.pace.first_cuts_as_on(sunday, rows)
        expected = model.expecting(self._expected_kg_ha(sunday, rows))
        due_days = first_cuts.drawn(self._pace_chances[rows], np.full(len(rows), sunday))
        cuts = draw_cuts(model.patterns, so_far, due_days, expected, self._pattern_chances[rows], sunday)

        normal = self._normal[rows]
        yields_kg_ha = model.errors.possible_yields(expected.kg_ha[:, None], normal)
        remaining_kg = remaining_kg_ha(cuts, so_far, expected, yields_kg_ha, normal) * self._area_ha[rows, None]
        is_overdue = sunday > overdue_after(model, self._sown[rows], first_cuts, so_far.first_day)
        was_just_cut = so_far.latest_day >= sunday - RECENTLY_TENDED_DAYS
        remaining_kg[is_overdue & ~was_just_cut] = 0
        return cuts.by_week(remaining_kg, sunday + 1 + 7 * np.arange(WEEKS_AHEAD))

    def _cuts_so_far(self, sunday: int, rows: np.ndarray) -> CutsSoFar:
        made = (self._cut_days <= sunday) & np.isin(self._cut_rows, rows)
        places = np.searchsorted(rows, self._cut_rows[made])
        return CutsSoFar.of(places, self._cut_days[made], self._cut_kg_ha[made], len(rows))

    def _expected_kg_ha(self, sunday: int, rows: np.ndarray) -> np.ndarray:
        """The validated yields. A cycle without one takes the mean of those that have, or of the yields until then."""
        validated_kg_ha = self._validated_kg_ha[rows]
        has_one = np.isfinite(validated_kg_ha)
        others_kg_ha = validated_kg_ha if has_one.any() else self._given_kg_ha[self._ended <= sunday]
        return np.where(has_one, validated_kg_ha, np.nanmean(others_kg_ha))
