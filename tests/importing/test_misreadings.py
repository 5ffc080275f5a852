"""Sheets that invite a wrong reading. All names and values are invented."""

import pytest

from cropyield_desktop.importing.answers import Answers, ImportBlocked
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import cycles_of, load
from tests.importing.sheets import day_of, hourly, reading_of, rows_of

pytestmark = pytest.mark.usefixtures("fixed_day")

HEAD = "plot,crop,area (ha),sown,"
ROW = "\nA,kale,0.1,2024-03-01,"
LEDGER = HEAD + "harvested,weight (kg)"
DIARY = "date,plot,crop,operation,weight (kg),status\n2024-03-01,A,kale,sowing,,done\n"


def cuts_of(workspace):
    cuts = workspace.records().operations.dropna(subset="quantity_kg").sort_values("date")
    return [(f"{cut.date:%y-%m-%d}", round(cut.quantity_kg)) for cut in cuts.itertuples()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (HEAD + "harvested,yield (kg/ha),week 2,week 4" + ROW + "2024-05-01,10000,3,4", {"yield_kg_ha": 10000, "week 4": 4}),
        (HEAD + "harvested,yield 1 (kg/ha),yield 2 (kg/ha),yield (kg/ha)" + ROW + "2024-05-01,,,9000", {"yield_kg_ha": 9000}),
        (LEDGER + ",note" + ROW + ",,部分流失", {"outcome": None}),
        (LEDGER + ",note" + ROW + ",,未全毀", {"outcome": None}),
        (LEDGER + ",note" + ROW + ",,噴藥取消", {"outcome": None}),
        (LEDGER + ",status" + ROW + '2024-05-01,9,"harvested, lost 10%"', {"outcome": "harvested"}),
        (LEDGER + ",status" + ROW + ",,growing - some dead plants", {"outcome": None, "#status": "growing"}),
        (LEDGER + ",status" + ROW + "2024-05-01,9,still picking", {"#status": "growing"}),
        (LEDGER + ROW + "pending,", {"#status": "growing"}),
        (LEDGER + ROW + "2024-05-01,pending", {"#status": None}),
        ("buyer,crop,start,Lbs per delivery,delivery days\nX,kale,2025-11-03,50,Mon & Thu", {"quantity_kg": 45.359236}),
        ('Date,Bed,Crop,Harvested (kg)\n2024-05-01,A,kale,1\n2024-05-02,A,",2\n2024-05-03,",",3', {"plot": "A", "crop": "kale", "quantity_kg": 3}),
    ],
)  # fmt: skip
def test_the_last_row_is_read_as_it_was_meant(tmp_path, text, expected):
    row = rows_of(reading_of(tmp_path, text))[-1]
    assert {name: row.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "cut 1 date,cut 1 (kg),cut 2 (kg),cut 2 date,cut 3 date" + ROW + "2024-05-06,100,200,2024-05-20,",
        HEAD + "harvest date 2,harvest date 1,weight 1 (kg),weight 2 (kg)" + ROW + "2024-05-20,2024-05-06,100,200",
        HEAD + "picked 1,cut 1 (kg),picked 2,cut 2 (kg)" + ROW + "2024-05-06,100,2024-05-20,200",
        "田區,作物,面積(公頃),播種日,第一刀,,第二刀,\n,,,,日期,公斤,日期,公斤" + ROW + "2024-05-06,100,2024-05-20,200",
        "Harvest 2024\n" + HEAD + "5/20 kg,5/6 kg" + ROW + "200,100",
        DIARY + "2024-03-20,A,,spraying,,cancelled\n2024-05-06,A,,採收(第1刀),100,\n2024-05-20,A,,harvest,200,\n2024-05-27,A,,harvest,9,cancelled",
    ],
)  # fmt: skip
def test_each_weight_meets_its_own_date(empty, text):
    load(empty, sheet=text)
    assert cuts_of(empty) == [("24-05-06", 100), ("24-05-20", 200)]
    assert set(empty.records().operations["operation"]) <= {"sowing", "picking", "harvest"}
    assert empty.records().cycles["outcome"].isna().all()


def test_a_header_that_comes_again_with_another_unit_begins_another_table(empty):
    load(
        empty,
        sheet=f"{LEDGER}{ROW}2024-05-01,1000\n{LEDGER.replace('kg', 'lb')}\nB,kale,0.1,2024-03-01,2024-05-02,2000",
    )
    assert cuts_of(empty) == [("24-05-01", 1000), ("24-05-02", 907)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LEDGER + ",status" + ROW + "2024-05-01,9,done\nB,kale,0.1,2024-03-01,2024-05-01,9,預估", "is not a known state"),
        (LEDGER + ",status" + ROW + "2024-05-01,9,planned", "does not go with the row's weight"),
        (LEDGER + ROW + "2024-05-01,9\n,,,,2024-09-01,9", "must not be empty"),
        (DIARY + "2024-05-01,A,,harvest for the school,9,", "may or may not be a cut"),
        ("Diary 2024\ndate,plot,crop,work\n11/15,A,kale,sowing\n1/25,A,,harvest", "may be in the next year"),
        ("crop,pack-out (%)\nkale,85%\nleek,0.9", "may be fractions"),
        ("station,date,temperature,rain\nS,2024-01-01,30,0.25\nS,2024-01-02,31,1.12", "may not be metric"),
        ("station,time,rain (mm)\n" + hourly(lambda t: f"S,{t},{12 * (t.hour >= 10)}"), "running total"),
        ("station,time,rain (mm)\n" + hourly(lambda t: f"S,{t},{10 * (not 9 <= t.hour < 14)}"), "running total"),
    ],
)  # fmt: skip
def test_what_could_be_read_two_ways_stops_the_import(empty, text, message):
    with pytest.raises(ImportBlocked, match=message):
        load(empty, sheet=text)


@pytest.mark.parametrize("time", [" 00:00:00", " 00:05:00", ""])
def test_a_loggers_daily_table_is_for_the_day_that_has_ended(tmp_path, time):
    text = f"TOA5,North\nTIMESTAMP,Rain_mm_Tot\nTS,mm\n,Tot\n2024-05-14{time},2\n2024-05-15{time},3"
    assert day_of(reading_of(tmp_path, text)) == {"rainfall_mm": 3}


PLANTING = "plot,crop,variety,area (ha),sown,transplanted\nA,kale,Red Russian,0.1,2024-03-01,2024-04-01"
LOGS = {
    "long_pause": "harvested,plot,crop,weight (kg)\n2024-04-25,A,kale,100\n2024-05-25,A,kale,200",
    "lower_case": "harvested,plot,crop,variety,weight (kg)\n2024-05-01,A,kale,red russian,100\n2024-05-08,A,kale,,200",
    "lots": "harvested,plot,crop,lot,weight (kg)\n2024-05-01,A,kale,L1,100\n2024-05-08,A,kale,L2,200",
    "area_cut": "harvested,plot,crop,area (ha),weight (kg)\n2024-05-01,A,kale,0.02,100\n2024-05-08,A,kale,0.03,200",
}


@pytest.mark.parametrize("name", LOGS)
def test_cuts_stay_with_their_planting_and_leave_it_as_it_was(empty, name):
    load(empty, planting=PLANTING, log=LOGS[name])
    assert [kilograms for *_names, kilograms in cycles_of(empty)] == [300]
    assert empty.records().cycles[["variety", "area_ha"]].to_numpy().tolist() == [["Red Russian", 0.1]]


def test_lots_join_a_planting_list_that_comes_after_them(empty):
    load(empty, log=LOGS["lots"])
    load(empty, planting=PLANTING)
    load(empty, log=LOGS["lots"] + "\n2024-05-15,A,kale,L3,50")
    assert [kilograms for *_names, kilograms in cycles_of(empty)] == [350]


def test_a_diarys_other_work_goes_with_its_cuts_to_a_planting_that_comes_later(empty):
    diary = "date,plot,crop,work,weight (kg)\n2024-03-20,A,kale,fertilization,\n2024-05-01,A,kale,harvest,100"
    load(empty, diary=diary)
    load(empty, planting="cycle,plot,crop,area (ha),sown\nK1,A,kale,0.1,2024-03-01")
    load(empty, diary=diary)
    assert list(empty.records().cycles["cycle"]) == ["K1"]
    assert sorted(empty.records().operations["operation"]) == ["fertilization_1", "harvest", "sowing"]


def test_a_cut_that_fits_two_plantings_is_not_given_to_either(empty):
    load(empty, planting=PLANTING + "\nA,kale,Winterbor,0.1,2024-03-01,2024-04-01")
    with pytest.raises(ImportBlocked, match="has two plantings"):
        load(empty, log=LOGS["long_pause"])


def test_another_weight_for_a_unit_weighs_that_files_rows_again(empty):
    log = "Harvested,Bed,Crop,Bunches\n2024-05-01,A,Kale,40\n2024-05-02,A,kale ,10"
    with pytest.raises(ImportBlocked) as blocked:
        load(empty, log=log)
    assert blocked.value.obstacles.unread_sheets[0][1].examples == ({"Kale/bunch": "1.5"},)
    load(empty, Answers(unit_weights={"kale/bunch": "0.5"}), log=log)
    load(empty, Answers(unit_weights={"kale/bunch": "0.4"}), log=log)
    assert cuts_of(Workspace(empty.path)) == [("24-05-01", 16), ("24-05-02", 4)]
