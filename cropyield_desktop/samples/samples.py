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
# The share of the rows on which the first fold trains. The rest are validated, so this trades a first model that
# resembles the final one against the number of errors that ranges learn from. Cycles cover few seasons, and need more
# than half of them validated. Regions cover many years, of which the latest say most about the next.
_FIRST_TRAINING_SHARE: dict[Kind, float] = {"cycles": 0.45, "regions": 0.7}
# A quarter of a year with no harvest parts one season from the next.
_SEASON_BREAK = np.timedelta64(90, "D")
# A break with no more than this share of the rows before it leaves too little to train on.
_MIN_TRAINING_SHARE = 0.15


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
        cuts = _cuts_between_seasons(ends, _FIRST_TRAINING_SHARE[self.kind])
        if not cuts:
            return []
        folds = []
        for cut, next_cut in pairwise([*cuts, ends.max()]):
            training = np.flatnonzero(ends <= cut)
            validation = np.flatnonzero((ends > cut) & (ends <= next_cut))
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


def _cuts_between_seasons(ends: np.ndarray, first_training_share: float) -> list[np.datetime64]:
    """The last day that each fold trains on, in order: those that come nearest to even steps through the later rows."""
    days, row_counts = np.unique(ends, return_counts=True)
    # A cut can follow any day but the last.
    possible_cuts = days[:-1]
    if not len(possible_cuts):
        return []
    training_shares = row_counts.cumsum()[:-1] / len(ends)
    # Rows of one season share their weather, so where there are seasons, cut only between them.
    ends_season = (np.diff(days) > _SEASON_BREAK) & (training_shares > _MIN_TRAINING_SHARE)
    if ends_season.any():
        possible_cuts = possible_cuts[ends_season]
        training_shares = training_shares[ends_season]
    wanted_shares = first_training_share + (1 - first_training_share) / _MAX_FOLDS * np.arange(_MAX_FOLDS)
    return sorted({possible_cuts[np.abs(training_shares - wanted).argmin()] for wanted in wanted_shares})
