from cropyield_desktop.study.results import Study

COUNTS = ("cycles", "left_out", "interpolated", "tested", "zeros", "folds", "seeds", "epochs")


def summary(count):
    return Study({"crop": "leek", **dict.fromkeys(COUNTS, count)}, {}).summary()


def test_the_summary_is_right_for_one_of_everything():
    assert summary(1).startswith(
        "leek: 1 cycle, after leaving out 1 that misses more than one day of weather. 1 has one interpolated day. "
        "Trained on the first 70% and tested on the last 1. Seeds: 1. Epochs: 1. MAPE leaves out 1 yield of zero."
    )


def test_the_summary_is_right_for_several():
    assert summary(2).startswith(
        "leek: 2 cycles, after leaving out 2 that miss more than one day of weather. 2 have one interpolated day. "
        "Tested on the last 2 in 2 folds forward in time. Seeds: 2. Epochs: 2. MAPE leaves out 2 yields of zero."
    )
