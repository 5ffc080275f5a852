"""Trees that XGBoost grows, kept as one plain array.

Predicting from the array spares a forecast the second that XGBoost takes to import, and keeps its file parser away
from workspaces that came from elsewhere.
"""

import json
from typing import Any

import numpy as np

from cropyield_desktop.plugin import Training

# A row goes `left` where its `input` is below `split`. A leaf leads to itself, and holds its value in `split`.
_NODE = np.dtype([("input", np.int32), ("split", np.float32), ("left", np.int32), ("right", np.int32)])
# Often enough for a smooth curve and a prompt Cancel.
_REPORT_EVERY_ROUNDS = 10
# On smaller tables, threads spend longer waiting for each other than they save. The figure is a judgement.
_THREADS_FROM_CELLS = 1_000_000
_ALL_THREADS = 0
# Rows × trees that are walked together, which bounds the memory of a prediction.
_WALKS_AT_ONCE = 100_000


def grow(
    inputs: np.ndarray,
    targets: np.ndarray,
    parameters: dict[str, Any],
    rounds: int,
    training: Training,
    *,
    validation: tuple[np.ndarray, np.ndarray] | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Tree × node, grown under XGBoost's `parameters`. The `validation` inputs and targets serve the loss curve."""
    import xgboost

    class Reporter(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            if epoch % _REPORT_EVERY_ROUNDS == 0:
                losses = {f"{name}_loss": float(log["rmse"][-1]) for name, log in evals_log.items()}
                training.report(epoch + 1, rounds, **losses)
            return False  # True would stop the training.

    matrix = xgboost.DMatrix(inputs, targets, weight=weights)
    scored = [(matrix, "training"), (xgboost.DMatrix(*validation), "validation")] if validation else []
    base_score = parameters.get("base_score", targets.mean())
    parameters = parameters | {
        "seed": training.seed,
        "device": training.device,
        "nthread": 1 if inputs.size < _THREADS_FROM_CELLS else _ALL_THREADS,
        "base_score": base_score,
    }
    booster = xgboost.train(parameters, matrix, rounds, evals=scored, verbose_eval=False, callbacks=[Reporter()])
    grown = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    return _as_array([*grown, _single_leaf(base_score)])


def predict(trees: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """For each row of the inputs, the sum of the leaves that it reaches."""
    # Walking reads one field at a time, which is quicker from an array of its own.
    fields = {name: trees[name].ravel() for name in ("input", "split", "left", "right")}
    tree_count, nodes_per_tree = trees.shape
    roots = np.arange(tree_count, dtype=np.int32) * nodes_per_tree
    block_count = len(inputs) * tree_count // _WALKS_AT_ONCE + 1
    sums = []
    for block in np.array_split(np.asarray(inputs, np.float32), block_count):
        leaves = _walk_to_leaves(block, roots, fields, most_steps=nodes_per_tree)
        sums.append(fields["split"][leaves].sum(axis=1, dtype=float))
    return np.concatenate(sums)


def _walk_to_leaves(
    inputs: np.ndarray, roots: np.ndarray, fields: dict[str, np.ndarray], most_steps: int
) -> np.ndarray:
    """Row × tree: the leaf reached. All rows walk down all trees together, until none moves."""
    nodes = np.tile(roots, (len(inputs), 1))
    cells = inputs.ravel()
    row_starts = np.arange(len(inputs))[:, None] * inputs.shape[1]
    # Bounded, since the nodes of a damaged workspace might lead in a circle.
    for _step in range(most_steps):
        goes_left = cells[row_starts + fields["input"][nodes]] < fields["split"][nodes]
        children = np.where(goes_left, fields["left"][nodes], fields["right"][nodes])
        if np.array_equal(children, nodes):
            break
        nodes = children
    return nodes


def _single_leaf(value: float) -> dict[str, Any]:
    """A tree in XGBoost's JSON form that adds this value to every row."""
    return {"split_indices": [0], "split_conditions": [value], "left_children": [-1], "right_children": [-1]}


def _as_array(grown: list[dict[str, Any]]) -> np.ndarray:
    """Tree × node, with children numbered through the whole array."""
    nodes_per_tree = max(len(tree["split_indices"]) for tree in grown)
    trees = np.zeros((len(grown), nodes_per_tree), _NODE)
    for place, tree in enumerate(grown):
        nodes = trees[place, : len(tree["split_indices"])]
        nodes["input"] = tree["split_indices"]
        nodes["split"] = tree["split_conditions"]
        for side in ("left", "right"):
            children = np.array(tree[f"{side}_children"])
            is_leaf = children < 0
            nodes[side] = place * nodes_per_tree + np.where(is_leaf, np.arange(len(nodes)), children)
    return trees
