"""All that was learnt about one crop: its phases, its pace, its cuts, its yields and the errors to expect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.believed_cuts import believed_cuts, cut_deviation, without_wild_cuts
from cropyield_desktop.forecasting.borrowing import Borrowed
from cropyield_desktop.forecasting.cut_patterns import CutPatterns
from cropyield_desktop.forecasting.further_cuts import ExpectedYields
from cropyield_desktop.forecasting.pace import Pace
from cropyield_desktop.forecasting.pace_history import PaceHistory
from cropyield_desktop.records.cuts import typed_cuts
from cropyield_desktop.records.days import day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, crop_calendar
from cropyield_desktop.records.yearly_crops import usual_yearly_sowing
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.samples.cycles import Seasons, cycle_samples, finished_seasons
from cropyield_desktop.samples.samples import Examples, Samples
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.doubts import usual_where_doubted
from cropyield_desktop.training.ranges import ErrorSpread
from cropyield_desktop.training.stored import trained_model
from cropyield_desktop.training.validation import ValidatedModel

# By judgement, fewer plans than this do not show how well an office keeps to them.
_MIN_PLANS = 5


@dataclass(frozen=True, eq=False)
class CropHistory:
    """What there is to learn a crop from."""

    crop: str
    calendar: PhaseCalendar
    cuts: pd.DataFrame
    """As from `without_wild_cuts`."""
    past: Seasons | None
    """The seasons of its finished cycles. None if none has given anything."""
    examples: Examples | None
    """The same seasons as model input, with their yields."""

    @classmethod
    def of(cls, known: Known, crop: str) -> "CropHistory":
        """The crop's history as it was known."""
        calendar = crop_calendar(known, crop)
        cuts = without_wild_cuts(known, crop)
        past = finished_seasons(known, crop, calendar)
        # Nothing but failures says less of the next crop than what is typed for it.
        if past is None or not past.cycles["yield_kg_ha"].any():
            return cls(crop, calendar, cuts, past=None, examples=None)
        # Attributes of cycles not yet finished must not decide what counts as a number, or which columns exist.
        attributes = known.attributes.loc[past.cycles.index].dropna(axis="columns", how="all")
        examples = Examples(cycle_samples(past, attributes), _yields_without_wild_cuts(cuts, past.cycles))
        return cls(crop, calendar, cuts, past=past, examples=examples)

    def has_same_inputs(self, other: "CropHistory") -> bool:
        """Whether a model of one could forecast for the other: both have a past, with the same phases and weather."""
        if self.past is None or other.past is None:
            return False
        return self.calendar.operations == other.calendar.operations and self.past.variables == other.past.variables

    @cached_property
    def doubted_kg_ha(self) -> pd.Series:
        """By cycle id, for the yields that no model learns from: what was usual beside each."""
        if self.past is None or self.examples is None:
            return pd.Series(dtype=float)
        usual_kg_ha = usual_where_doubted(self.examples.samples.keys, self.examples.yield_kg_ha)
        return pd.Series(usual_kg_ha, self.past.cycles.index).dropna()

    @property
    def failure_chance(self) -> float:
        """The share of cycles that failed on their own. That is no typo, and could befall any cycle alike."""
        if self.past is None:
            return 0.0
        outcomes = self.past.cycles["outcome"]
        return (outcomes[self.doubted_kg_ha.index] == "failed").sum() / len(outcomes)


@dataclass(frozen=True, eq=False)
class CropModel:
    """All that it takes to forecast a crop's yields and dates, with their ranges.

    Only the model of its yields is stored. The rest is learnt when it is first needed.
    """

    known: Known
    history: CropHistory
    trained: ValidatedModel | None
    """The model of its yields. None if it has no history. One that stands in may lack the latest few cycles."""

    @property
    def typed_yield_kg_ha(self) -> float:
        """What the user expects of a crop that has no history. NaN if nothing was typed."""
        return typed_cuts(self.known.records, self.history.crop).yield_kg_ha

    @property
    def is_yearly(self) -> bool:
        """Whether the crop is grown once a year."""
        return usual_yearly_sowing(self.known, self.history.crop, self.history.calendar.usual_days) is not None

    @cached_property
    def pace(self) -> Pace:
        """When its cycles are first cut."""
        return Pace.learn(PaceHistory.of(self.known, self.history.crop, self.history.calendar))

    @cached_property
    def cuts(self) -> pd.DataFrame:
        """Its `believed_cuts`."""
        return believed_cuts(self.known, self.history.crop, self.history.cuts, self.history.doubted_kg_ha)

    @cached_property
    def patterns(self) -> CutPatterns:
        """How its weight is spread over its cuts."""
        return CutPatterns.learn(self.known, self.history.crop, self.cuts)

    @cached_property
    def plan_slips_days(self) -> np.ndarray:
        """How much later than planned its harvests came, beside the usual slip. Only 0, where plans are few."""
        cycles = self.known.cycles
        planned = cycles[cycles["crop"] == self.history.crop].dropna(subset=["planned_harvest", "harvest"])
        if len(planned) < _MIN_PLANS:
            return np.zeros(1)
        first, last = (day_numbers(planned[["first_cut", "harvest"]]) - day_numbers(planned[["planned_harvest"]])).T
        slips_days = np.where(np.abs(first) < np.abs(last), first, last)
        return slips_days - np.quantile(slips_days, 0.5, method="nearest")

    @cached_property
    def borrowed(self) -> Borrowed:
        """What it takes from the workspace's other crops."""
        return Borrowed.learn(self.known, self.history.crop)

    @cached_property
    def errors(self) -> ErrorSpread:
        """How wrong its yields tend to be."""
        if self.trained is None:
            return ErrorSpread.unknown(self.borrowed.spread)
        return ErrorSpread.learn(self.trained.validation, self.borrowed.spread)

    @property
    def validated_kg_ha(self) -> pd.Series:
        """By the cycle's name, the yields that were predicted from earlier ones."""
        if self.trained is None:
            return pd.Series(dtype=float)
        return self.trained.validation.set_index("name")["predicted"]

    def expecting(self, yields_kg_ha: np.ndarray) -> ExpectedYields:
        """Some cycles' yields by the model, with how far they and their cuts may stray."""
        return ExpectedYields(yields_kg_ha, *self._deviations)

    @cached_property
    def _deviations(self) -> tuple[float, float]:
        return self.errors.relative_deviation, cut_deviation(self.cuts)

    def predict(self, samples: Samples, job: Job) -> np.ndarray:
        """Each sample's yield in kg/ha, with what is borrowed. It starts from the typed one if there is no history."""
        if self.trained is None:
            own_kg_ha = np.full(len(samples), self.typed_yield_kg_ha)
        else:
            own_kg_ha = self.trained.fitted.predict(samples, job)
        return own_kg_ha * self.borrowed.factors(samples)


def crop_models(
    workspace: Workspace,
    known: Known,
    choice: ModelChoice,
    job: Job,
    *,
    again: bool = False,
    crops: list[str] | None = None,
) -> dict[str, CropModel]:
    """A model for each of the crops, by default those with something to forecast. `again` ignores stored ones."""
    if crops is None:
        crops = sorted(known.open_cycles["crop"].unique())
    models = {}
    for index, crop in enumerate(crops):
        history = CropHistory.of(known, crop)
        trained = None
        if history.examples is not None:
            step = job.step(index, len(crops))
            recipe = choice.recipe(crop)
            trained = trained_model(workspace, crop, recipe, history.examples, choice.device, step, again=again)
        models[crop] = CropModel(known, history, trained)
    return models


def _yields_without_wild_cuts(cuts: pd.DataFrame, cycles: pd.DataFrame) -> np.ndarray:
    doubted = cuts[cuts["is_doubted"]]
    excess_kg = (doubted["quantity_kg"] - doubted["believed_kg"]).groupby(doubted["cycle_id"]).sum()
    excess_kg_ha = (excess_kg.reindex(cycles.index) / cycles["area_ha"]).fillna(0)
    return (cycles["yield_kg_ha"] - excess_kg_ha).clip(lower=0).to_numpy()
