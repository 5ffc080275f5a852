import pytest
from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.records.weekdays import WEEKDAYS, weekdays_in, weekdays_in_words
from cropyield_desktop.runtime.messages import LANGUAGES, choose_language


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("一三五", "Mon Wed Fri"),
        ("每週二、四", "Tue Thu"),
        ("Tuesdays and Fridays", "Tue Fri"),
        ("M/W/F", "Mon Wed Fri"),
        ("Sat-Mon", "Mon Sat Sun"),
        ("每日", "Mon Tue Wed Thu Fri Sat Sun"),
        ("T", None),
        ("on demand", None),
    ],
)
def test_days_are_read_as_people_write_them(text, stored):
    assert weekdays_in(text) == stored


@given(st.sets(st.sampled_from(WEEKDAYS), min_size=1), st.sampled_from(list(LANGUAGES)))
def test_what_is_shown_reads_back(days, language):
    choose_language(language)
    stored = " ".join(day for day in WEEKDAYS if day in days)
    assert weekdays_in(weekdays_in_words(stored)) == stored
