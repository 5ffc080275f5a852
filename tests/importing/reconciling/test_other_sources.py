"""Rows that look like corrections of earlier ones and are not, and rows that look gone and are not."""

import pandas as pd
import pytest

from cropyield_desktop.app import fieldwork
from cropyield_desktop.importing.answers import ImportBlocked, Permissions
from cropyield_desktop.records.decisions import Decisions
from cropyield_desktop.records.known import known_on
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import DAY, TODAY, allowing, contents, cycles_of, delete, load, type_cells
from tests.importing.reconciling.test_versions import AS_FIRST, DIARY, HEAD, PAST, A, B, ledger

pytestmark = pytest.mark.usefixtures("fixed_day")
ORDERS = "buyer,crop,week_start,quantity_kg,until"
YOUNG = [f"{plot},kale,0.5,2025-09-{day},," for plot, day in (("A", 20), ("B", 21), ("C", 22))]


def sowings(workspace):
    return [f"{plot} {sown}" for plot, _crop, sown, _kg in cycles_of(workspace)]


def test_a_plots_next_sowing_is_no_correction_of_the_season_that_was_dropped(empty):
    others = ["B,kale,0.5,2025-01-20,2025-03-01,", "C,kale,0.5,2025-02-01,,"]
    load(empty, first=ledger("A,kale,0.5,2025-01-05,2025-02-15,", *others))
    load(empty, second=ledger(*others, "A,kale,0.5,2025-02-20,2025-04-01,"))
    assert sowings(empty) == ["A 01-05", "A 02-20", "B 01-20", "C 02-01"]


def test_a_resowing_after_a_failure_is_a_new_cycle(empty):
    load(empty, first=ledger(*YOUNG))
    fieldwork.end_cycles(empty, ["B 2025-09-21"], "failed", pd.Timestamp("2025-10-01"))
    load(empty, second=ledger(YOUNG[0], YOUNG[1].replace("09-21", "10-05"), YOUNG[2]))
    assert list(known_on(empty.records(), TODAY).open_cycles["cycle"])[-1] == "B 2025-10-05"
    assert len(sowings(empty)) == 4


def test_a_row_that_moves_to_the_sheet_of_finished_crops_is_not_the_next_sowing(empty):
    load(empty, done=ledger(PAST), growing=ledger(A, B))
    load(empty, done=ledger(PAST, A.replace(",,", ",2025-05-08,9000")), growing=ledger(A.replace("04-01", "05-10"), B))
    assert cycles_of(empty) == [AS_FIRST[0], ("A", "kale", "04-01", 9000), ("A", "kale", "05-10", 0), AS_FIRST[2]]


def test_a_ledger_of_the_latest_cuts_keeps_the_one_that_it_drops(empty):
    cuts = [f"A,chive,0.5,2025-01-05,2025-0{month}-01,{2700 + 100 * month}" for month in range(3, 7)]
    load(empty, cuts=ledger(*cuts[:3]))
    load(empty, permissions=allowing(gone="keep"), cuts=ledger(*cuts[1:]))
    assert cycles_of(empty) == [("A", "chive", "01-05", 12_600)]


def test_harvests_without_a_sowing_are_not_moved_to_the_next_year(empty):
    for year in (2023, 2024):
        load(empty, harvests=f"plot,crop,harvest\nA,wheat,{year}-07-01\nB,wheat,{year}-07-02")
    assert len(empty.records().cycles) == 4


def test_plots_that_are_all_renamed_in_a_ledger_are_not_doubled(empty):
    rows = [PAST, PAST.replace("A", "B").replace("10000", "9000"), A, B]
    load(empty, first=ledger(*rows))
    load(empty, second=ledger(*(f"GH-{row}" for row in rows)))
    assert sowings(empty) == ["GH-A 01-05", "GH-A 04-01", "GH-B 01-05", "GH-B 04-05"]


def test_a_second_scales_weight_is_asked_about_and_each_file_stays_known(empty):
    load(empty, sown=ledger("2025-01-05,A,bean,sowing,,0.5", head=DIARY))
    north, south = (ledger(f"2025-03-05,A,bean,picking,{kg},", head=DIARY) for kg in (1000, 700))
    load(empty, north=north)
    with pytest.raises(ImportBlocked, match="Weight 1,000 kg → Weight 700 kg"):
        load(empty, south=south)
    load(empty, permissions=allowing(conflicts="both"), south=south)
    load(empty, north=north)
    load(empty, south=south)
    assert cycles_of(empty) == [("A", "bean", "01-05", 1700)]


def test_a_further_order_and_next_weeks_do_not_replace_the_first(empty):
    load(empty, orders=ledger("Shop,kale,2025-09-01,500,2025-12-29", head=ORDERS))
    load(empty, extra=ledger("Shop,kale,2025-12-01,150,2025-12-29", head=ORDERS))
    hotel = "Hotel,kale,2025-10-27,80,"
    load(empty, week=ledger("School,kale,2025-10-20,200,", hotel, head=ORDERS))
    with pytest.raises(ImportBlocked, match="School · kale · 2025-10-20 · 200 kg: Recorded → Gone"):
        load(empty, week=ledger("School,kale,2025-10-27,200,", hotel, head=ORDERS))
    assert list(empty.records().contracts["quantity_kg"]) == [500, 150, 200, 80]


def test_an_order_sheet_is_known_from_its_arrival_and_a_typed_order_in_it_stays_one(empty):
    load(empty, first=ledger(PAST, A, B))
    fieldwork.add_contract(empty, "Shop", "kale", TODAY, 1, 500)
    rows = ["Shop,kale,2025-10-13,500,", "School,kale,2025-10-20,200,", "School,kale,2025-03-03,100,"]
    for _again in range(2):
        load(empty, orders=ledger(*rows, head=ORDERS))
    assert len(empty.records().contracts) == 3
    assert list(known_on(empty.records(), TODAY - DAY).records.contracts["quantity_kg"]) == [100]


@pytest.mark.parametrize(
    ("first", "second", "head"),
    [
        (YOUNG, YOUNG[1:], HEAD),
        (YOUNG, [f"{row},Lin" for row in YOUNG[:2]], f"{HEAD},grower"),
        ([A, "B,kale,0.5,2025-08-21,2025-10-01,9000", YOUNG[2]], [A, YOUNG[2]], HEAD),
    ],
)
def test_a_row_of_this_season_that_goes_is_asked_about_each_time(empty, first, second, head):
    for _again in range(2):
        load(empty, first=ledger(*first))
        with pytest.raises(ImportBlocked, match="Recorded → Gone"):
            load(empty, second=ledger(*second, head=head))
        load(empty, permissions=allowing(gone="keep"), second=ledger(*second, head=head))


def test_a_row_with_a_typo_has_not_gone_and_one_pasted_again_is_faulty(empty):
    load(empty, first=ledger(PAST, A, B))
    before = contents(empty)
    removing = Permissions(skip_faulty=True, decisions=Decisions(gone=("remove",)))
    load(empty, permissions=removing, second=ledger(PAST, A, B.replace("04-05", "04-5x")))
    assert contents(empty) == before
    with pytest.raises(ImportBlocked, match=r"row 5.*repeats an earlier row"):
        load(empty, third=ledger(PAST, A, B, PAST))


def test_a_row_number_and_an_extracts_empty_cell_say_nothing(empty):
    load(
        empty,
        first=ledger(
            *(f"{place},{row}" for place, row in enumerate([PAST, *YOUNG, *(f"N{row}" for row in YOUNG)])),
            head=f"No.,{HEAD}",
        ),
    )
    done = load(empty, week=ledger(f"1,{YOUNG[0]}", "2,B,kale,,2025-09-21,2025-10-14,", head=f"No.,{HEAD}"))
    assert done.counts()[["new", "changed"]].sum().tolist() == [1, 0]


def test_a_cycle_that_a_table_lists_outlasts_its_last_operation(empty):
    cycles = "cycle,plot,crop,yield_kg_ha\n" + "\n".join(f"c{number},A,kale,20000" for number in (2, 5, 8))
    work = ["cycle,operation,date", *(f"c{number},harvest,2025-0{number}-01" for number in (2, 5, 8))]
    load(empty, plots="plot,area_ha\nA,0.5", cycles=cycles, work="\n".join(work))
    load(empty, permissions=allowing(gone="remove"), work="\n".join(work[:2] + work[3:]))
    assert (len(empty.records().cycles), len(empty.records().operations)) == (3, 2)


@pytest.mark.parametrize("deleted", ["2025-11-20,", "2025-09-28,5000"])
def test_a_deleted_plan_or_wrong_harvest_does_not_keep_out_the_real_one(empty, deleted):
    load(empty, first=ledger(f"A,kale,0.5,2025-09-01,{deleted}", B))
    delete(empty, "operations", "operation != 'sowing'")
    load(empty, second=ledger("A,kale,0.5,2025-09-01,2025-10-14,8000", B))
    assert cycles_of(empty)[0] == ("A", "kale", "09-01", 8000)


def test_an_undated_yield_of_a_standing_crop_is_known_from_its_arrival(empty):
    load(empty, first=ledger(PAST, A, B))
    type_cells(empty, "cycles", "plot == 'B'", yield_kg_ha=19000)
    assert len(known_on(empty.records(), TODAY - DAY).open_cycles) == 2
    assert len(known_on(Workspace(empty.path).records(), TODAY).open_cycles) == 1
