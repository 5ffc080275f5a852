"""The regional models predict a yield's departure from its series' level: yield / level − 1."""

import numpy as np

# Both are judgements. One freak year must not dominate a fit, and a prediction that is fed back as next year's history
# must neither reach zero, where it would stay, nor run away.
_LEARNT_DEPARTURE_LIMITS = (-1, 1.5)
_PREDICTED_RATIO_LIMITS = (0.05, 3)


def departure_from_level(yield_kg_ha: np.ndarray, level_kg_ha: np.ndarray) -> np.ndarray:
    """What a model learns for each row: 0.1 for a yield that is a tenth above its level."""
    return (yield_kg_ha / level_kg_ha - 1).clip(*_LEARNT_DEPARTURE_LIMITS)


def yield_from_departure(departure: np.ndarray, level_kg_ha: np.ndarray) -> np.ndarray:
    """Each row's yield in kg/ha, from its predicted departure."""
    return level_kg_ha * (1 + departure).clip(*_PREDICTED_RATIO_LIMITS)
