import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.importing.answers import Question
from cropyield_desktop.importing.reading.dates import date_order, parse_moment

THIS_YEAR = 2025
SPELLINGS = {
    "dmy": ["{0:%d/%m/%Y}", "{0.day}.{0.month}.{0.year}", "{0:%d-%b-%y}", "{0:%A, %d %B %Y}", "{0:%d/%m/%y}"],
    "mdy": ["{0.month}/{0.day}/{0.year}", "{0:%B %d, %Y}", "{0:%m/%d/%Y} 12:00:00 AM"],
    "ymd": [
        "{0}",
        "{0:%Y%m%d}",
        "{0.year}/{0.month}/{0.day}",
        "{0.year}年{0.month}月{0.day}日",
        "{0}T00:00:00Z",
        "{2}",
    ],
    "roc": ["{1}/{0:%m/%d}", "民國{1}年{0.month}月{0.day}日", "{1:03}{0:%m%d}", "{1}.{0.month}.{0.day}"],
}


@given(
    st.dates(dt.date(1990, 1, 1), dt.date(2030, 12, 31)),
    st.sampled_from([(order, each) for order in SPELLINGS for each in SPELLINGS[order]]),
)
def test_every_usual_spelling_gives_the_date(day, spelling):
    order, pattern = spelling
    text = pattern.format(day, day.year - 1911, (day - dt.date(1899, 12, 30)).days)
    assert parse_moment(text, order, THIS_YEAR).date() == day


def test_the_order_of_dates_comes_from_the_whole_file_or_is_asked():
    assert date_order(["01/02/2024", "13/02/2024"], THIS_YEAR) == "dmy"
    assert date_order(["01/02/2024", "02/13/2024"], THIS_YEAR) == "mdy"
    assert date_order(["99/12/31", "100/01/05"], THIS_YEAR) == "roc"
    for texts in (["01/02/2024", "03/02/2024"], ["99/12/31"]):
        with pytest.raises(Question, match="could be") as asked:
            date_order(texts, THIS_YEAR)
        assert asked.value.answer == "date_order"


@given(st.text(max_size=14))
def test_no_text_breaks_the_parser(text):
    moment = parse_moment(text, "dmy", THIS_YEAR)
    assert moment is None or 1900 <= moment.year <= 2201


def test_a_two_digit_year_is_at_most_ten_years_ahead():
    assert parse_moment("01/03/36", "dmy", 2025).year == 1936
    assert parse_moment("01/03/36", "dmy", 2026).year == 2036
