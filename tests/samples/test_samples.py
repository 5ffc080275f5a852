from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.samples.samples import SAMPLE_KEY_COLUMNS
from tests.helpers import assert_columns


def test_the_keys_of_cycles_have_their_declared_columns(examples):
    assert_columns(examples.samples.keys, SAMPLE_KEY_COLUMNS)


def ending_on(samples, ends):
    first = samples.take(np.arange(len(ends)))
    return replace(first, keys=first.keys.assign(end=pd.to_datetime(ends)))


def test_folds_run_forward_and_are_cut_between_seasons(examples):
    ends = [f"{year}-07-{day:02}" for year in range(2020, 2025) for day in (1, 8, 15, 22)]
    folds = ending_on(examples.samples, ends).forward_folds()
    assert [(list(training), list(validation)) for training, validation in folds] == [
        (list(range(cut)), list(range(cut, cut + 4))) for cut in (8, 12, 16)
    ]


def test_rows_that_all_end_on_one_day_give_no_fold(examples):
    assert ending_on(examples.samples, ["2024-07-01"] * 10).forward_folds() == []
