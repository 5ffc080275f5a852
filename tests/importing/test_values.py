import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.importing.answers import Question
from cropyield_desktop.importing.reading.dates import date_order, parse_moment
from cropyield_desktop.importing.reading.numbers import decimal_evidence, parse_number
from cropyield_desktop.importing.reading.vocabulary import meaning_of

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
    assert parse_moment(pattern.format(day, day.year - 1911, (day - dt.date(1899, 12, 30)).days), order).date() == day


@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("\xa0", ","), ("", ",")]),
)
def test_any_marks_give_the_number(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert parse_number(text, decimal_evidence([text])[0]) == hundredths / 100


@given(st.text(max_size=14))
def test_no_text_breaks_the_parsers(text):
    moment, number = parse_moment(text, "dmy"), parse_number(text, ".")
    assert moment is None or 1900 <= moment.year <= 2201
    assert abs(number) != float("inf")


def test_the_order_of_dates_comes_from_the_whole_file_or_is_asked():
    assert date_order(["01/02/2024", "13/02/2024"]) == "dmy"
    assert date_order(["01/02/2024", "02/13/2024"]) == "mdy"
    assert date_order(["99/12/31", "100/01/05"]) == "roc"
    for texts in (["01/02/2024", "03/02/2024"], ["99/12/31"]):
        with pytest.raises(Question, match="--date-order"):
            date_order(texts)


@pytest.mark.parametrize(
    ("header", "name", "factor"),
    [
        (" YIELD  (t/ha) ", "yield_kg_ha", 1000),
        ("yield_q_ha", "yield_kg_ha", 100),
        ("產量（台斤/分）", "yield_kg_ha", 0.6 / 0.096992),
        ("Yield (kg per plot)", "quantity_kg", 1),
        ("Yield per ha (t)", "yield_kg_ha", 1000),
        ("每分地產量(台斤)", "yield_kg_ha", 0.6 / 0.096992),
        ("Harvest (t)", "quantity_kg", 1000),
        ("Area m²", "area_ha", 1e-4),
        ("面積(坪)", "area_ha", 3.3058e-4),
        ("Area [acres]", "area_ha", 0.404686),
        ("Rain in mm", "rainfall_mm", 1),
        ("第二次施肥日期", "date of fertilization_2", 1),
        ("Date of harvest", "date of harvest", 1),
    ],
)
def test_headers_give_their_meaning_and_unit(header, name, factor):
    meaning = meaning_of(header)
    assert (meaning.name, meaning.conversion[0]) == (name, pytest.approx(factor, rel=1e-4))
