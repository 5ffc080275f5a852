import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.reports.export import export_records
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import contents, load

PLOTS = "plot,station,area_ha\nA,S,0.5"
CYCLES = "cycle,plot,crop,yield_kg_ha\nc1,A,kale,20000"


def exported(workspace, folder, suffix=".csv"):
    return {path.name: path.read_bytes() for path in export_records(workspace.records(), folder, suffix)}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_export_import_export_gives_the_same_files(demo, tmp_path, suffix):
    load(
        demo,
        plots='plot,station,soil,code\n=1+1,一號,"a, ""b""",007\nNA,一號,,12\n\'\'@x,一號,{=A1},',
        cycles="cycle,plot,crop,outcome,weighed_on,n_kg_ha\n-c,NA,青江菜,failed,2024-02-01,1.234",
        operations="cycle,operation,date,quantity_kg\n-c,picking,2024-01-20,5\n-c,picking,2024-01-20,5",
        damage="cycle,date,loss_pct,cause\n-c,2024-01-25,40,hail",
        phases="crop,phase,operation\n青江菜,1,sowing",
        forecast="station,date,rainfall_mm,known_on\n一號,2024-01-02,3,2024-01-01\n一號,2024-01-02,-99999,",
        yields="region,crop,year,yield_kg_ha,class\nN,soy,2001,,wet",
        months="region,year,month,snow_mm\nN,2001,2,0.1",
    )
    first = exported(demo, tmp_path / "first")
    exported(demo, tmp_path / "middle", suffix)
    import_files(tmp_path / "copy.db", [tmp_path / "middle"], Answers())
    copy = Workspace(tmp_path / "copy.db")
    assert exported(copy, tmp_path / "second") == first
    assert {"=1+1", "NA", "'@x"} < set(copy.records().plots["plot"])
    assert "\n'=1+1," in first["plots.csv"].decode("utf-8-sig")


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    names=st.lists(
        st.text("aZ9 ,;\"'=+-@田é\n", min_size=1, max_size=6).map(str.strip).filter(bool), min_size=1, unique=True
    ),
    area=st.floats(1e-6, 1e6),
)
def test_any_name_and_number_survive_a_round_trip(tmp_path_factory, names, area):
    folder = tmp_path_factory.mktemp("trip")
    source = Workspace(folder / "source.db", create=True)
    with source.change("plots") as change:
        change.insert("plots", pd.DataFrame({"plot": sorted(names), "station": "S", "area_ha": area}))
    exported(source, folder / "files")
    import_files(folder / "copy.db", [folder / "files"], Answers())
    assert contents(Workspace(folder / "copy.db")) == contents(source)


def test_all_bad_rows_are_named_at_once_and_nothing_changes(empty):
    load(empty, plots=PLOTS)
    before = contents(empty)
    with pytest.raises(Refusal) as refusal:
        load(
            empty,
            cycles="cycle,plot,crop,yield_kg_ha\nc1,A,kale,lots\nc2,B,kale,1\nc3,A,kale,-4\nc4,A,kale,1\nc4,A,kale,2",
            work="cycle,operation,date\nc4,sowing,2024-03-01\nc4,harvest,2024-02-01\nc1,sowing,2024-02-30",
        )
    for words in (
        'cycles.csv, row 2, column yield_kg_ha: "lots" is not a number',
        'cycles.csv, row 3, column plot: "B" is not in the workspace',
        'cycles.csv, row 4, column yield_kg_ha: "-4" must be at least 0',
        "cycles.csv, row 6, column yield_kg_ha",
        'work.csv, row 3, column date: "2024-02-01" is a harvest before',
        'work.csv, row 4, column date: "2024-02-30" is not a date',
    ):
        assert words in str(refusal.value)
    assert contents(empty) == before


def test_a_refused_import_creates_no_workspace(tmp_path):
    (tmp_path / "cycles.csv").write_text(CYCLES)
    with pytest.raises(Refusal):
        import_files(tmp_path / "new.db", [tmp_path / "cycles.csv"], Answers())
    assert not (tmp_path / "new.db").exists()


def test_importing_again_changes_nothing_and_an_empty_cell_erases_nothing(empty):
    load(empty, plots=PLOTS, cycles=CYCLES)
    before, step = contents(empty), empty.next_step()
    load(empty, again=CYCLES)
    assert empty.next_step() == step
    load(empty, again=CYCLES.removesuffix("20000"))
    assert contents(empty) == before


def test_a_corrected_date_moves_the_operation_and_a_new_picking_adds_one(empty):
    head = "cycle,operation,date,quantity_kg\n"
    load(
        empty,
        plots=PLOTS,
        cycles=CYCLES,
        work=head + "c1,sowing,2024-01-01,\nc1,picking,2024-02-01,5\nc1,harvest,2024-02-09,7",
    )
    load(empty, work=head + "c1,picking,2024-02-04,6\nc1,harvest,2024-02-10,")
    rows = empty.records().operations.sort_values("date")
    assert list(rows["date"].dt.day) == [1, 1, 4, 10]
    assert list(rows["quantity_kg"].dropna()) == [5, 6, 7]
