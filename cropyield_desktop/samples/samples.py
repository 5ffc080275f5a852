"""Model input. Both published systems have one shape: a sequence of steps, plus attributes, gives a yield."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns

Kind = Literal["cycles", "regions"]

SAMPLE_KEY_COLUMNS: Columns = {
    "name": "the cycle's name, or the region's with the year",
    "site": "the plot or the region",
    "crop": "the crop's name",
    "station": "whose weather it had. A region is its own station",
    "start": "the day of sowing, or the year's first day",
    "end": "the day of harvest, or the year's last day",
}
REGION_SAMPLE_KEY_COLUMNS: Columns = SAMPLE_KEY_COLUMNS | {
    "spread": "how wide its range is beside that of a series of usual volatility, which has 1",
}

# The folds' constants are judgements: no record shows that they were measured.
# Each fold is one more fit to wait for.
_MAX_FOLDS = 3
# Each fold trains on this many times the rows of the one before. That trades folds that resemble the final model
# against the number of errors that ranges learn from. Cycles cover few seasons, and get about half of them validated.
# Regions cover many years, of which the latest say most about the next.
_FOLD_GROWTH: dict[Kind, float] = {"cycles": 1.3, "regions": 1.15}
# A quarter of a year with no harvest parts one season from the next.
_SEASON_BREAK = np.timedelta64(90, "D")
# A crop that is harvested for this long without such a break has no seasons.
_LONGEST_SEASON = np.timedelta64(300, "D")


@dataclass(frozen=True, eq=False)
class Samples:
    """What a model is told about some cycles, or some years of regional series: a row for each, without its yield."""

    kind: Kind
    keys: pd.DataFrame
    """For grouping. It has `SAMPLE_KEY_COLUMNS`, or for regions `REGION_SAMPLE_KEY_COLUMNS`."""
    table: pd.DataFrame
    """Numbers only, ready for a regressor: engineered weather and attributes. A model is given no NaN."""
    labels: pd.DataFrame
    """Attributes that are labels, as text. A model also finds the common ones in `table`, as `variety=A`."""
    sequence: np.ndarray
    """Row × step × channel. The steps are a cycle's phases, or a region's previous years."""
    mask: np.ndarray
    """Row × step: False where a step is absent, such as a year with no record."""
    channels: tuple[str, ...]
    """The names along the last axis of `sequence`."""
    attributes: tuple[str, ...] = ()
    """The columns of `table` that users entered, as opposed to those made from weather and history."""

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: np.ndarray) -> "Samples":
        """The rows at these positions, or where this mask is true."""
        return replace(
            self,
            keys=self.keys.iloc[rows].reset_index(drop=True),
            table=self.table.iloc[rows].reset_index(drop=True),
            labels=self.labels.iloc[rows].reset_index(drop=True),
            sequence=self.sequence[rows],
            mask=self.mask[rows],
        )

    def forward_folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Up to three pairs of training and validation rows, by position, oldest first.

        Each validates on rows that end after all that it trains on, and no row is validated twice.
        """
        ends = self.keys["end"].to_numpy()
        last_days = last_training_days(ends, self.kind, _MAX_FOLDS)
        if not last_days:
            return []
        folds = []
        for last_day, next_last_day in pairwise([*last_days, ends.max()]):
            training = np.flatnonzero(ends <= last_day)
            validation = np.flatnonzero((ends > last_day) & (ends <= next_last_day))
            folds.append((training, validation))
        return folds

    def digest(self) -> bytes:
        """A hash of all the values, by which a stored model recognises its training data."""
        digest = hashlib.sha256(repr((self.kind, list(self.table), list(self.labels), self.channels)).encode())
        for frame in (self.keys, self.labels):
            if not frame.empty:
                digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes())
        for array in (self.table.to_numpy(), self.sequence, self.mask):
            digest.update(np.ascontiguousarray(array).data)
        return digest.digest()


class Examples(NamedTuple):
    """Samples with the yields that they gave: what a model learns from, or is scored on."""

    samples: Samples
    yield_kg_ha: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        """The examples at these positions, or where this mask is true."""
        return Examples(self.samples.take(rows), self.yield_kg_ha[rows])


def join_samples(parts: Sequence[Samples]) -> Samples:
    """The rows of several samples that have the same columns."""
    return replace(
        parts[0],
        keys=pd.concat([part.keys for part in parts], ignore_index=True),
        table=pd.concat([part.table for part in parts], ignore_index=True),
        labels=pd.concat([part.labels for part in parts], ignore_index=True),
        sequence=np.concatenate([part.sequence for part in parts]),
        mask=np.concatenate([part.mask for part in parts]),
    )


def last_training_days(ends: np.ndarray, kind: Kind, most_folds: int) -> list[np.datetime64]:
    """The last day that each fold trains on, in order.

    They are the first days by which the rows reach each power of `_FOLD_GROWTH`. New rows leave those where they are,
    so a backtest can use a fold's fit again.
    """
    days, row_counts = np.unique(ends, return_counts=True)
    can_end_fold = _can_end_fold(days)
    powers_reached = np.floor(np.log(row_counts.cumsum()[can_end_fold]) / np.log(_FOLD_GROWTH[kind]))
    _powers, first_to_reach = np.unique(powers_reached, return_index=True)
    return list(days[can_end_fold][first_to_reach][-most_folds:])


def _can_end_fold(days: np.ndarray) -> np.ndarray:
    """The positions of any day but the last. Rows of one season share their weather, so seasons are kept whole."""
    season_ends = np.flatnonzero(np.diff(days) > _SEASON_BREAK)
    seasons = np.split(days, season_ends + 1)
    has_seasons = len(seasons) > 1 and all(season[-1] - season[0] < _LONGEST_SEASON for season in seasons)
    return season_ends if has_seasons else np.arange(len(days) - 1)
