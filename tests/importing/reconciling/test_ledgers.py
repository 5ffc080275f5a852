import pandas as pd
import pytest

from cropyield_desktop.app.editing import save_cells
from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers, ImportBlocked, Permissions
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import allowing, contents, load, write_files

HEAD = "Field,Crop,Area (ha),Sowing date,Harvest date,Weight (kg)\n"
LEDGER = HEAD + "A,Bok choy,0.5,2024-03-01,2024-04-14,6000\nA,BOK  CHOY,0.5,2024-04-14,2024-05-20,9000\n"
CHINESE = '113年紀錄,,,,,\n,,,,,\n田區,作物,面積(甲),播種日,採收日,採收量(台斤)\nA,青江菜,0.51551,113/3/1,113/04/14,"10,000"\nA,青江菜,0.51551,113/04/14,113/05/20,"15,000"\n合計,,,,,"25,000"'
DIARY = """Date;Plot;Crop;Activity;Area (m2);Quantity (t)
01/03/2024;A;pak choi;Sowing;5000;
12/04/2024;A;;Harvest;;2,5
14/04/2024;A;pak choi;Sowing;5000;
14/04/2024;A;;Harvest;;3,5
20/05/2024;A;;Harvest;;9"""


def cycles(workspace):
    facts = cycle_facts(Workspace(workspace.path).records()).sort_values("sown")
    return [
        (row.plot, f"{row.sown:%m-%d}", f"{row.harvest:%m-%d}", round(row.yield_kg_ha, -1))
        for row in facts.itertuples()
    ]


EXPECTED = [("A", "03-01", "04-14", 12000), ("A", "04-14", "05-20", 18000)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(LEDGER, "utf-16"), (CHINESE, "cp950"), (DIARY, "utf-8-sig"), (LEDGER.replace(",", "\t"), "ascii")],
)
def test_each_layout_gives_the_same_cycles_and_twice_changes_nothing(empty, tmp_path, text, encoding):
    (file := tmp_path / "records.txt").write_text(text, encoding, newline="\r\n")
    import_files(empty.path, [file], Answers())
    assert cycles(empty) == EXPECTED
    before = contents(empty)
    import_files(empty.path, [file], Answers())
    assert contents(empty) == before


@pytest.mark.parametrize("order", [(LEDGER, DIARY, CHINESE), (DIARY, LEDGER)])
def test_the_same_cycles_from_several_files_are_not_counted_twice(empty, tmp_path, order):
    together = Workspace(tmp_path / "together.db", create=True)
    load(together, **{f"file{place}": text for place, text in enumerate(order)})
    for text in order:
        load(empty, file=text)
    assert cycles(empty) == cycles(together) == EXPECTED
    assert len(empty.records().crops) == 1


def test_a_newer_ledger_updates_its_cycles_also_when_a_date_was_corrected(empty):
    load(empty, old=HEAD + "A,Bok choy,0.5,2024-03-03,2024-04-14,6000\nA,Bok choy,0.5,2024-04-16,,")
    load(empty, new=LEDGER)
    assert cycles(empty) == EXPECTED


def test_a_diary_can_carry_on_from_an_earlier_one(empty):
    head = "Date,Plot,Crop,Activity,Area (ha),Weight (kg)\n"
    load(empty, one=head + "2024-03-01,A,kale,Sowing,0.5,\n2024-03-09,A,kale,施肥,,")
    load(empty, two=head + "2024-04-02,A,kale,Fertilizer,,\n2024-04-12,A,kale,Harvest,,2500")
    load(empty, three=head + "2024-04-14,A,kale,Harvest,,3500")
    assert cycles(empty) == EXPECTED[:1]
    assert list(empty.records().operations.sort_values("date")["operation"]) == [
        "sowing",
        "fertilization_1",
        "fertilization_2",
        "picking",
        "harvest",
    ]


def test_a_stale_ledger_undoes_neither_a_correction_nor_a_rename(empty):
    load(empty, ledger=LEDGER)
    records = empty.records()
    save_cells(
        empty,
        "operations",
        pd.DataFrame({"quantity_kg": "6500"}, records.operations.query("quantity_kg == 6000").index),
    )
    save_cells(empty, "plots", pd.DataFrame({"plot": "North"}, records.plots.index))
    before = contents(empty)
    assert "corrected in the app" in load(empty, ledger=LEDGER).notes[0]
    assert contents(empty) == before
    import_files(
        empty.path, write_files(empty.path.parent, ledger=LEDGER), Answers(), permissions=Permissions(overwrite=True)
    )
    assert cycles(empty)[0] == ("North", "03-01", "04-14", 12000)


@pytest.mark.parametrize("weight", ["70000", "7", "700"])
def test_a_yield_that_slipped_by_ten_or_a_thousand_is_queried(empty, weight):
    load(empty, ledger=LEDGER + "B,Bok choy,0.5,2024-03-01,2024-04-14,7000")
    with pytest.raises(ImportBlocked, match=r"row 2.*usually gives") as blocked:
        load(empty, slip=HEAD + f"C,Bok choy,0.5,2024-03-01,2024-04-14,{weight}")
    assert len(blocked.value.obstacles.unusual_yields) == 1


@pytest.mark.parametrize(
    ("text", "field", "answers"),
    [
        (HEAD + "A,kale,0.5,01/03/2024,04/04/2024,6000", "date_order", Answers(date_order="dmy")),
        (
            "Field,Crop,Area,Sown,Harvest,Weight (kg)\nA,kale,0.5,2024-03-01,2024-04-04,6000",
            "columns",
            Answers(columns={"Area": "area (ha)"}),
        ),
        (HEAD.replace(",", ";") + "A;kale;1;2024-03-01;2024-04-04;12.000", "decimal", Answers(decimal="comma")),
    ],
)
def test_what_is_open_is_asked_and_the_answer_remembered(empty, text, field, answers):
    with pytest.raises(ImportBlocked) as blocked:
        load(empty, ledger=text)
    assert [question.answer for _sheet, question in blocked.value.obstacles.unread_sheets] == [field]
    load(empty, answers, ledger=text)
    load(empty, next_one=text.replace("\nA", "\nB"))
    assert cycles(empty) == [(plot, "03-01", "04-04", 12000) for plot in "AB"]


def test_faulty_rows_can_be_left_out_saved_mended_and_imported(empty, tmp_path):
    files = write_files(tmp_path, ledger=LEDGER.replace("2024-05-20", "2024-05-32"))
    done = import_files(empty.path, files, Answers(), permissions=Permissions(skip_faulty=True))
    assert cycles(empty) == EXPECTED[:1]
    write_table(done.faulty_rows()[0], tmp_path / "mend.csv")
    load(empty, mended=(tmp_path / "mend.csv").read_text().replace("05-32", "05-20"))
    assert cycles(empty) == EXPECTED
    assert "# problem" not in empty.records().cycles


def test_contracts_and_regional_tables_take_units_and_chinese(empty):
    load(
        empty,
        a="客戶,作物,交貨週,數量(公噸)\n全聯,青江菜,114/01/06,1.5",
        b="縣市,作物,年度,收穫面積(公頃),產量(公噸)\n雲林,稻,112年,20,130",
    )
    records = empty.records()
    assert records.contracts[["week_start", "quantity_kg"]].to_numpy().tolist() == [[pd.Timestamp("2025-01-06"), 1500]]
    assert records.yields[["year", "yield_kg_ha"]].to_numpy().tolist() == [[2023, 6500]]


def test_last_weeks_diary_is_asked_about_and_a_corrected_cut_replaces_the_old_one(empty):
    diary = "Date,Plot,Crop,Activity,Area (ha),Weight (kg)\n2024-03-01,A,kale,Sowing,0.5,\n2024-04-12,A,kale,Harvest,,2500\n"
    load(empty, whole=diary + "2024-04-14,A,kale,Harvest,,3500")
    with pytest.raises(ImportBlocked, match="3,500 kg: Recorded → Gone"):
        load(empty, stale=diary)
    load(empty, permissions=allowing(gone="keep"), stale=diary)
    assert cycles(empty) == EXPECTED[:1]
    load(
        empty,
        corrected=diary.replace("04-12,A,kale,Harvest,,2500", "04-11,A,kale,Harvest,,3000")
        + "2024-04-14,A,kale,Harvest,,3500",
    )
    assert cycles(empty) == [("A", "03-01", "04-14", 13000)]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("0.5,2024-03-01,,", "0.5,2024-03-08,,", 2),
        ("0.5,2024-03-01,2024-04-01,9000", "0.2,2024-03-12,2024-04-12,4000", 2),
        ("0.5,2024-03-01,,", "0.5,2024-03-11,2024-04-11,9000", 1),
        ("0.5,2024-03-01,2024-04-01,9000", "0.5,2024-03-08,2024-04-01,9000", 1),
    ],
)
def test_a_second_sowing_on_a_split_plot_is_told_from_a_corrected_date(empty, first, second, count):
    for row in (first, second):
        load(empty, permissions=allowing(conflicts="theirs"), ledger=f"{HEAD}A,kale,{row}")
    assert len(empty.records().cycles) == count


def test_dates_after_today_become_plans(empty, fixed_day):
    load(empty, ledger=HEAD + "A,kale,0.5,2025-10-15,2025-11-20,\nB,kale,0.5,2025-10-16,,")
    operations = empty.records().operations.sort_values("date")
    assert list(operations["operation"]) == ["sowing", "planned_sowing", "planned_harvest"]
