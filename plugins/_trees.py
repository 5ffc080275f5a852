"""Boosted trees, for the models that use them."""

from typing import Any

import numpy as np
import xgboost

from cropyield_desktop.plugin import Training

_REPORT_EVERY_ROUNDS = 10


class _Reporter(xgboost.callback.TrainingCallback):
    def __init__(self, training: Training, rounds: int) -> None:
        super().__init__()
        self._training, self._rounds = training, rounds

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        if epoch % _REPORT_EVERY_ROUNDS == 0:
            losses = {f"{rows}_loss": float(log["rmse"][-1]) for rows, log in evals_log.items()}
            self._training.report(epoch + 1, self._rounds, **losses)
        return False


def grow(
    inputs: np.ndarray,
    targets: np.ndarray,
    parameters: dict[str, Any],
    rounds: int,
    training: Training,
    watched: tuple[np.ndarray, np.ndarray] | None = None,
    weights: np.ndarray | None = None,
) -> xgboost.Booster:
    rows = xgboost.DMatrix(inputs, targets, weight=weights)
    evaluations = [(rows, "training"), (xgboost.DMatrix(*watched), "validation")] if watched else []
    # On small tables, threads spend longer waiting for each other than they save.
    threads = 1 if inputs.size < 1_000_000 else 0
    parameters = parameters | {"seed": training.seed, "device": training.device, "nthread": threads}
    booster = xgboost.train(
        parameters, rows, rounds, evals=evaluations, verbose_eval=False, callbacks=[_Reporter(training, rounds)]
    )
    booster.set_param({"device": "cpu"})
    return booster


def packed(booster: xgboost.Booster) -> np.ndarray:
    return np.frombuffer(booster.save_raw("ubj"), np.uint8)


def unpacked(array: np.ndarray) -> xgboost.Booster:
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(array.tobytes()))
