import pytest

from cropyield_desktop.records.labels import label, name_of, without_unit
from cropyield_desktop.records.readable import cell_text, heading_of
from cropyield_desktop.records.units import amount, choose_units


@pytest.mark.parametrize(
    ("name", "words"), [("planned_sowing", "Planned sowing"), ("fertilization_2", "Fertilization 2"), ("my_2", "my_2")]
)
def test_a_name_comes_back_from_its_label(name, words):
    assert label(name) == words
    assert name_of(words) == name


def test_the_products_columns_take_the_offices_units_and_a_users_own_do_not():
    choose_units("acre", "t")
    assert heading_of("yield_kg_ha") == "Yield (t/acre)"
    assert without_unit("yield_kg_ha") == "Yield"
    assert cell_text("yield_kg_ha", 10_000.0) == "4.047"
    assert amount("quantity_kg", 1_250_000, "+") == "+1,250 t"
    assert heading_of("nitrogen_kg_ha") == "nitrogen_kg_ha"
    assert cell_text("nitrogen_kg_ha", 10_000.0) == "10,000"


@pytest.mark.parametrize(("weight_kg", "words"), [(0, "0 kg"), (43.0, "43 kg"), (4.25, "4.25 kg"), (677.4, "677 kg")])
def test_an_amount_has_decimals_only_where_they_say_something(weight_kg, words):
    assert amount("quantity_kg", weight_kg) == words
