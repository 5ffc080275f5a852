"""A stored model is one flat dict of arrays, so each part of `auto` keeps its arrays under a prefix."""

from collections.abc import Mapping

import numpy as np

State = dict[str, np.ndarray]


def under_prefix(prefix: str, part: Mapping[str, np.ndarray]) -> State:
    """The part's arrays, named `prefix.name`."""
    return {f"{prefix}.{name}": values for name, values in part.items()}


def part_of(state: Mapping[str, np.ndarray], prefix: str) -> State:
    """The arrays that `under_prefix` put into the state, under their own names again."""
    start = f"{prefix}."
    return {key.removeprefix(start): values for key, values in state.items() if key.startswith(start)}
