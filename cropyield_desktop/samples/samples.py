"""Model input. Both published systems have one shape: a sequence of steps, plus attributes, gives a yield."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

Kind = Literal["cycles", "regions"]
_SEASON_BREAK = np.timedelta64(90, "D")


@dataclass(frozen=True, eq=False)
class Samples:
    kind: Kind
    keys: pd.DataFrame
    """For grouping: `name`, `site` (plot or region), `crop`, `station`, and the dates `start` and `end`."""
    table: pd.DataFrame
    """Numbers only, ready for a regressor: engineered weather and attributes. A model is given no NaN."""
    labels: pd.DataFrame
    """Attributes that are labels, as text. A model also finds the common ones in `table`, as `variety=A`."""
    sequence: np.ndarray
    """Row × step × channel. The steps are a cycle's phases, or a region's previous years."""
    mask: np.ndarray
    """Row × step: False where a step is absent, such as a year with no record."""
    channels: tuple[str, ...]
    attributes: tuple[str, ...] = ()
    """The columns of `table` that users entered, as opposed to those made from weather and history."""

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: np.ndarray) -> "Samples":
        """The rows at these positions, or where this mask is true."""
        frames = {name: getattr(self, name).iloc[rows].reset_index(drop=True) for name in ("keys", "table", "labels")}
        return replace(self, **frames, sequence=self.sequence[rows], mask=self.mask[rows])

    def forward_folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Up to three pairs of training and validation rows. Each validates on rows that end after all it trains on."""
        ends = self.keys["end"].to_numpy()
        days, counts = np.unique(ends, return_counts=True)
        share_before, pause = counts.cumsum()[:-1] / len(ends), np.diff(days)
        first = 0.45 if self.kind == "cycles" else 0.7
        # Rows of one season share their weather, so where there are seasons, cut only between them.
        places = np.flatnonzero((pause > _SEASON_BREAK) & (share_before > 0.15))
        places = places if len(places) else np.arange(len(pause))
        targets = first + (1 - first) / 3 * np.arange(3) if len(places) else ()
        cuts = {days[places[np.abs(share_before[places] - target).argmin()]] for target in targets}
        edges = [*sorted(cuts), *days[-1:]]
        return [
            (np.flatnonzero(ends <= cut), np.flatnonzero((ends > cut) & (ends <= until)))
            for cut, until in pairwise(edges)
        ]

    def digest(self) -> bytes:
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
    frames = {
        name: pd.concat([getattr(part, name) for part in parts], ignore_index=True)
        for name in ("keys", "table", "labels")
    }
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in ("sequence", "mask")
    }
    return replace(parts[0], **frames, **arrays)
