from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.importing.reading.numbers import decimal_evidence, parse_number


@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("\xa0", ","), ("", ",")]),
)
def test_any_marks_give_the_number(hundredths, marks):
    text = f"{hundredths / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert parse_number(text, decimal_evidence([text]).mark) == hundredths / 100


@given(st.text(max_size=14))
def test_no_text_breaks_the_parser(text):
    assert abs(parse_number(text, ".")) != float("inf")
