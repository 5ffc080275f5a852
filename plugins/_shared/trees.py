"""Trees that XGBoost grows, kept as one plain array.

Predicting from the array spares a forecast the second that XGBoost takes to import, and keeps its file parser away
from workspaces that came from elsewhere.
"""

import json
from typing import Any

import numpy as np

from cropyield_desktop.plugin import Training

_NODE = np.dtype([("input", np.int32), ("split", np.float32), ("left", np.int32), ("right", np.int32)])
_REPORT_EVERY_ROUNDS = 10
_CELLS_AT_ONCE = 100_000


def grow(
    inputs: np.ndarray,
    targets: np.ndarray,
    parameters: dict[str, Any],
    rounds: int,
    training: Training,
    watched: tuple[np.ndarray, np.ndarray] | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    import xgboost

    class Reporter(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            if epoch % _REPORT_EVERY_ROUNDS == 0:
                losses = {f"{rows}_loss": float(log["rmse"][-1]) for rows, log in evals_log.items()}
                training.report(epoch + 1, rounds, **losses)
            return False

    rows = xgboost.DMatrix(inputs, targets, weight=weights)
    evaluations = [(rows, "training"), (xgboost.DMatrix(*watched), "validation")] if watched else []
    # On small tables, threads spend longer waiting for each other than they save.
    threads, start = 1 if inputs.size < 1_000_000 else 0, parameters.get("base_score", targets.mean())
    parameters = parameters | {
        "seed": training.seed,
        "device": training.device,
        "nthread": threads,
        "base_score": start,
    }
    booster = xgboost.train(parameters, rows, rounds, evals=evaluations, verbose_eval=False, callbacks=[Reporter()])
    return _as_array(json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"], start)


def predict(trees: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """All rows walk down all trees together. A leaf leads to itself, and holds its value where a split would be."""
    roots = np.arange(len(trees), dtype=np.int32) * trees.shape[1]
    column, split, left, right = (trees[name].ravel() for name in ("input", "split", "left", "right"))
    sums = []
    for block in np.array_split(np.asarray(inputs, np.float32), len(inputs) * len(trees) // _CELLS_AT_ONCE + 1):
        nodes, cells, starts = (
            np.tile(roots, (len(block), 1)),
            block.ravel(),
            np.arange(len(block))[:, None] * block.shape[1],
        )
        for _level in range(trees.shape[1]):
            before, nodes = nodes, np.where(cells[starts + column[nodes]] < split[nodes], left[nodes], right[nodes])
            if np.array_equal(before, nodes):
                break
        sums.append(split[nodes].sum(axis=1, dtype=float))
    return np.concatenate(sums)


def _as_array(grown: list[dict[str, Any]], start: float) -> np.ndarray:
    """Tree × node, with children numbered through the whole array. A last tree of one leaf holds the start value."""
    grown = [*grown, {"split_indices": [0], "split_conditions": [start], "left_children": [-1], "right_children": [-1]}]
    trees = np.zeros((len(grown), max(len(tree["split_indices"]) for tree in grown)), _NODE)
    for place, tree in enumerate(grown):
        nodes = trees[place, : len(tree["split_indices"])]
        nodes["input"], nodes["split"] = tree["split_indices"], tree["split_conditions"]
        for side in ("left", "right"):
            children = np.array(tree[f"{side}_children"])
            nodes[side] = place * trees.shape[1] + np.where(children < 0, np.arange(len(nodes)), children)
    return trees
