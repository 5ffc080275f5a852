import pytest

from cropyield_desktop.demo.cooperative import create_demo, simulate_cooperative
from cropyield_desktop.runtime.messages import Refusal
from tests.helpers import TODAY


def test_the_records_stop_at_today_and_only_plans_lie_ahead():
    tables = simulate_cooperative(TODAY, plot_count=10, years=1)
    operations = tables["operations"]
    ahead = operations[operations["date"] > TODAY]
    assert set(ahead["operation"]) == {"planned_sowing"}
    assert set(ahead["known_on"]) == {TODAY}
    assert tables["weather"]["date"].max() < TODAY
    harvested = operations["cycle"][(operations["operation"] == "harvest") & (operations["date"] < TODAY)]
    assert set(tables["cycles"].dropna(subset="yield_kg_ha")["cycle"]) == set(harvested)


def test_the_demo_never_replaces_a_file(tmp_path):
    path = tmp_path / "ours.db"
    path.write_text("records")
    with pytest.raises(Refusal, match="already exists"):
        create_demo(path, TODAY)
    assert path.read_text() == "records"
