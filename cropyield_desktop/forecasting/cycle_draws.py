"""Joint draws of one crop's open cycles. A joint draw is one possible future for all of them together."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.completion import drawn_cuts
from cropyield_desktop.forecasting.crop_model import CropModel
from cropyield_desktop.forecasting.cut_draws import CutDraws, remaining_kg_ha, stock_left_kg_ha
from cropyield_desktop.forecasting.cuts_so_far import CutsSoFar
from cropyield_desktop.forecasting.further_cuts import ExpectedYields, updated_yields
from cropyield_desktop.forecasting.pace import FirstCuts
from cropyield_desktop.forecasting.progress import Progress
from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.training.draws import even_draws
from cropyield_desktop.weather.draws import DRAWS

# Each draw of the weather is met by this many draws of the errors and the cuts. These need no prediction, so they are a
# cheap way to steady the ends of a range.
_ERRORS_PER_DRAW = 8
JOINT_DRAWS = DRAWS * _ERRORS_PER_DRAW
# By judgement, this many weighed cuts say more of an unweighed one than the model does.
_CUTS_TO_GO_BY = 3


@dataclass(frozen=True, eq=False)
class CycleDraws:
    """The arrays are cycle × joint draw, and NaN for a cycle that has no forecast of its yield.

    A cycle that is being picked and has no area counts as one hectare, so that its figures are simply kilograms.
    """

    cycles: pd.DataFrame
    """As in `Progress`."""
    cuts: CutDraws
    unweighed_kg_ha: np.ndarray
    """What has been cut and not weighed."""
    unharmed_kg_ha: np.ndarray
    """What would be left to cut, but for the reported losses."""
    share_left: np.ndarray
    """Cycle × 1: what those losses leave."""
    counted_ha: pd.Series
    """The area by which the arrays above are multiplied. NaN where there is none to go by."""
    weighed_counts: np.ndarray
    """For each cycle, its weighed cuts that were no thinnings."""
    possible_kg_ha: np.ndarray
    """The model's yields with their errors, before any reported loss."""

    @classmethod
    def of(
        cls, progress: Progress, model: CropModel, first_cuts: FirstCuts, model_kg_ha: np.ndarray, loss_pct: np.ndarray
    ) -> "CycleDraws":
        """From the model's yields before any reported loss, as cycle × draw of the weather."""
        cycles = progress.cycles
        normal = model.errors.sharing.normal_draws(cycles, JOINT_DRAWS, "error")
        possible_kg_ha = model.errors.possible_yields(np.tile(model_kg_ha, _ERRORS_PER_DRAW), normal)
        weighed_counts = CutsSoFar.of_cycles(cycles.assign(area_ha=1.0), model.cuts).weighed_count
        by_own_cuts = cycles["area_ha"].isna().to_numpy() & (weighed_counts > 0)
        yields_kg_ha = np.where(by_own_cuts[:, None], np.nan, possible_kg_ha)
        expected = model.expecting(np.where(by_own_cuts, np.nan, model_kg_ha.mean(axis=1)))
        counted = cycles.assign(area_ha=cycles["area_ha"].mask(by_own_cuts, 1.0))
        so_far = CutsSoFar.of_cycles(counted, model.cuts)
        cuts = drawn_cuts(replace(progress, cycles=counted), model, first_cuts, expected.kg_ha, JOINT_DRAWS)
        share_left = 1 - np.nan_to_num(loss_pct)[:, None] / 100

        is_over = (cycles["stage"] == "cut").to_numpy()[:, None]
        fails = cuts.is_uncut & (even_draws(cycles["cycle"], JOINT_DRAWS, "failure") < model.history.failure_chance)
        at_end_kg_ha = share_left * _unweighed_at_end_kg_ha(so_far, yields_kg_ha, expected, normal)
        return cls(
            cycles=cycles,
            cuts=_ending_as_recorded(cuts, cycles),
            unweighed_kg_ha=np.where(is_over, at_end_kg_ha, _unweighed_pickings_kg_ha(so_far, cuts, expected)),
            unharmed_kg_ha=np.where(is_over | fails, 0, remaining_kg_ha(cuts, so_far, expected, yields_kg_ha, normal)),
            share_left=share_left,
            counted_ha=counted["area_ha"],
            weighed_counts=weighed_counts,
            possible_kg_ha=possible_kg_ha,
        )

    @property
    def standing_kg_ha(self) -> np.ndarray:
        """What is left to cut."""
        return self.unharmed_kg_ha * self.share_left

    @property
    def yields_kg_ha(self) -> np.ndarray:
        """The whole yield, with what has been cut. Without an area, the cuts say nothing of it."""
        weighed_kg_ha = (self.cycles["weighed_kg"] / self.cycles["area_ha"]).fillna(0).to_numpy()[:, None]
        with_cuts_kg_ha = weighed_kg_ha + self.unweighed_kg_ha + self.standing_kg_ha
        has_area = self.cycles["area_ha"].notna().to_numpy()[:, None]
        return np.where(~has_area, self.possible_kg_ha * self.share_left, with_cuts_kg_ha)

    def weights_kg(self, per_hectare: np.ndarray, stages: tuple[str, ...]) -> np.ndarray:
        """One of the arrays times the areas. It is 0 for cycles in other stages, and where either is unknown."""
        counted_ha = self.counted_ha.where(self.cycles["stage"].isin(stages)).to_numpy()
        return np.nan_to_num(per_hectare * counted_ha[:, None])


def _ending_as_recorded(cuts: CutDraws, cycles: pd.DataFrame) -> CutDraws:
    harvest = day_numbers(cycles[["harvest"]])
    is_recorded = np.isfinite(harvest)
    next_day = np.where(is_recorded, harvest, cuts.next_day)
    return replace(cuts, next_day=next_day, last_day=np.where(is_recorded, harvest, cuts.last_day))


def _unweighed_at_end_kg_ha(
    so_far: CutsSoFar, yields_kg_ha: np.ndarray, expected: ExpectedYields, normal: np.ndarray
) -> np.ndarray:
    """For cycles whose harvest is recorded: what the model's yield has left, or cuts like their own weighed ones."""
    like_own_kg_ha = ((so_far.count - so_far.weighed_count) * so_far.mean_kg_ha)[:, None]
    errors = np.exp(expected.cut_deviation * normal - expected.cut_deviation**2 / 2)
    has_enough = (so_far.weighed_count >= _CUTS_TO_GO_BY)[:, None]
    return np.where(has_enough, like_own_kg_ha * errors, stock_left_kg_ha(so_far, yields_kg_ha))


def _unweighed_pickings_kg_ha(so_far: CutsSoFar, cuts: CutDraws, expected: ExpectedYields) -> np.ndarray:
    """For cycles that still stand: those cuts' part of the share that is done. Before a clearing they count nothing."""
    picked_kg_ha = updated_yields(so_far, cuts.share_picked, expected).kg_ha * cuts.share_picked
    share_unweighed = 1 - so_far.weighed_count / np.maximum(so_far.count, 1)
    return np.nan_to_num(picked_kg_ha * share_unweighed[:, None])
