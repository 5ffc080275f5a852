import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.store.model_cache import StoredModel, load_model, save_model
from tests.helpers import forecast
from tests.store.raw_file import run_sql

STORED = StoredModel({"seed": 1, "losses": [0.5]}, {"weights": np.random.default_rng(0).random(3000)})
OVERWRITTEN = "arrays = CAST(substr(arrays, 1, 200) || zeroblob(64) || substr(arrays, 265) AS BLOB)"


@pytest.mark.parametrize(
    "harm",
    [
        OVERWRITTEN,
        "arrays = substr(arrays, 1, 5000)",
        "arrays = x''",
        "arrays = 7",
        "description = CAST(x'ff' AS TEXT) || description",
        "description = replace(description, '0.5', '0.6')",
        "description = json_remove(description, '$.seed')",
        "checksum = CAST(x'ff' AS TEXT)",
        "checksum = NULL",
    ],
)
def test_a_damaged_model_counts_as_absent(empty, harm):
    save_model(empty, "kale", "auto", "recipe", STORED)
    loaded = load_model(empty, "recipe")
    assert loaded.description == STORED.description
    assert np.array_equal(loaded.arrays["weights"], STORED.arrays["weights"])
    run_sql(empty.path, f"UPDATE models SET {harm}")
    assert load_model(empty, "recipe") is None


def test_no_damage_to_the_pages_that_hold_a_model_gives_other_weights(empty):
    run_sql(empty.path, "VACUUM")
    pages_start = empty.path.stat().st_size
    save_model(empty, "kale", "auto", "recipe", STORED)
    whole = empty.path.read_bytes()
    # Every other place is the start of a page, where SQLite keeps its link to the next.
    places = range(pages_start, len(whole) - 4096, 2048)
    assert len(places) > 4
    for place in places:
        empty.path.write_bytes(whole[:place] + b"\xff" * 64 + whole[place + 64 :])
        assert load_model(empty, "recipe") is None


def test_a_forecast_from_a_damaged_model_is_the_same_and_stores_it_again(demo):
    before = forecast(demo).cycles
    ((recipe_hash,),) = run_sql(demo.path, "SELECT recipe_hash FROM models")
    run_sql(demo.path, f"UPDATE models SET {OVERWRITTEN}")
    pd.testing.assert_frame_equal(forecast(demo).cycles, before, check_exact=True)
    assert load_model(demo, recipe_hash)
