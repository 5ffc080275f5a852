import pytest

from cropyield_desktop.importing.reading.meanings import meaning_of
from cropyield_desktop.importing.reading.units import units_for
from cropyield_desktop.records.tables import TABLES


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
    assert (meaning.name, meaning.conversion.factor) == (name, pytest.approx(factor, rel=1e-4))


def test_every_unit_that_is_offered_for_a_column_is_understood():
    names = {name for table in TABLES.values() for name in table.names} - {"expected_yield_kg_ha"}
    offered = [f"{name} ({unit})" for name in names for unit in units_for(name)]
    assert "rainfall_mm (inch)" in offered
    assert [words for words in offered if meaning_of(words).conversion is None] == []
