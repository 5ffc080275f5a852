import io
import re
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from cropyield_desktop.app.editing import save_cells
from cropyield_desktop.cli.importing import import_
from cropyield_desktop.importing.answers import ImportBlocked
from tests.helpers import load, write_files

HEAD = "Field,Crop,Area (ha),Sown,Harvest,Weight (kg)\n"
ROW = "A,kale,1,2024-03-01,2024-04-14,6000"
USUAL = HEAD + "\n".join(ROW.replace("A", plot) for plot in "ABC")
GRID = "day," + ",".join(map(str, range(1, 13))) + "\n1" + ",2" * 12
# By file name: its text, and the first thing that the refusal offers to paste.
BLOCKED = {
    "dates": (HEAD + "A,kale,1,01/03/2024,04/04/2024,6000", "--date-order dmy"),
    "decimal": (HEAD.replace(",", ";") + "A;kale;1;2024-03-01;2024-04-04;12.000", "--decimal point"),
    "no_unit": (HEAD.replace("Area (ha)", "Area") + ROW, '--column "Area=area_ha (ha)"'),
    "odd_unit": (HEAD.replace("(kg)", "(it's 5% | $x)") + ROW, '--column "6=quantity_kg (kg)"'),
    "odd_share": ("station,date,Humidity (parts)\nS,2024-03-01,80", '--column "Humidity parts=humidity_pct (percent)"'),
    "not_metric": ("station,date,Temp\nS,2024-03-01,80", '--column "Temp=temperature_c (°F)"'),
    "twins": (f"Block,{HEAD}B,{ROW}", '--column "Field=ignore"'),
    "no_column": ("buyer,crop,week,How much\nB,kale,2024-03-04,5", '--column "How much=quantity_kg"'),
    "no_area": ("region,crop,year,Weight (t),Extent\nN,rice,2020,5,2", '--column "Extent=area (ha)"'),
    "destroyed": (
        "??,??,??\nS,2024-03-01,4",
        '--column "1=station" --column "2=date" --column "3=temperature (°C)"',
    ),
    "no_plot": (HEAD.removeprefix("Field,") + ROW.removeprefix("A,"), "--plot North"),
    "no_crop": (HEAD.replace("Crop,", "") + ROW.replace("kale,", ""), "--crop cabbage"),
    "no_station": ("date,rainfall_mm\n2024-03-01,4", "--station Yunlin"),
    "no_month": ("station,ObsTime,Precp\nS,1,4", "--month 2025-03"),
    "no_system": ("STATION,DATE,PRCP\nUS1,2024-03-01,0.5", "--units metric"),
    "42HA10-2024-day": (GRID, '--column "value=rainfall (mm)"'),
    "42HA10_item_rain": (GRID, "--month 2025"),
    "unknown": (
        "Where,What,In,Out,Got\nA,kale,2024-03-01,2024-04-14,6000",
        '--column "Where=plot" --column "What=crop" --column "In=date of sowing" --column "Out=date of harvest" '
        '--column "Got=weight (kg)"',
    ),
    "odd_dates": (HEAD.replace("Sown", "Went in") + ROW, '--column "Went in=date of sowing"'),
    "odd_weight": (HEAD.replace("Weight (kg)", "Good lbs") + ROW, '--column "Good lbs=weight (lbs)"'),
    "fractions": ("crop,Pack-out (%)\nkale,0.85", '--column "2=packout_pct (fraction)"'),
    "counted": ("Harvested,Field,Crop,Crates\n2024-04-14,A,it's 5% | $kale,3", '--unit-weight "it s 5 kale/crate=1.5"'),
    "no_work": ("Date,Field,Crop\n2024-04-14,A,kale", "--operation harvest"),
    "no_year": (HEAD + "A,kale,1,3/15,4/24,6000", "--month 2025"),
    "faulty": (USUAL + "\nD,kale,big,2024-03-01,,", "--skip-faulty"),
    "unusual": (USUAL + "\nD,kale,1,2024-03-01,2024-04-14,90000", "--accept-yields"),
}


def run_import(*words):
    return CliRunner().invoke(import_, [str(word) for word in words], catch_exceptions=False)


def hints_in(text):
    return [line.strip() for line in text.splitlines() if line.startswith(" ")]


def pasted_on_windows(hint):
    """The words that a program gets from CommandLineToArgvW, for which only double quotes quote."""
    # Backslashes have rules of their own there. The rest mean something to a shell even between double quotes.
    assert not re.search(r"[\\%!$`]", hint)
    outside_quotes = re.sub(r'"[^"]*"', "", hint)
    assert re.fullmatch(r"[A-Za-z0-9 -]*", outside_quotes)
    return [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|[^\s"])+', hint)]


@pytest.mark.parametrize("name", BLOCKED)
def test_each_hint_can_be_pasted_into_any_shell_and_clears_the_way(tmp_path, name):
    text, first_hint = BLOCKED[name]
    (file,) = write_files(tmp_path, **{name: text})
    with pytest.raises(ImportBlocked) as blocked:
        run_import(tmp_path / "farm.db", file)
    hints = hints_in(str(blocked.value))
    assert hints[0] == first_hint
    for hint in hints:
        assert pasted_on_windows(hint) == shlex.split(hint)
    done = run_import(tmp_path / "farm.db", file, *pasted_on_windows(hints[0]))
    assert done.exit_code == 0
    assert pd.read_csv(io.StringIO(done.stdout))["new"].sum() > 0


def test_a_kept_correction_comes_with_the_option_that_replaces_it(empty, tmp_path):
    load(empty, ledger=HEAD + ROW)
    save_cells(empty, "operations", pd.DataFrame({"quantity_kg": "6500"}, empty.records().operations.index[-1:]))
    (file,) = write_files(tmp_path, ledger=HEAD + ROW)
    (hint,) = hints_in(run_import(empty.path, file).stderr)
    assert empty.records().operations["quantity_kg"].sum() == 6500
    assert run_import(empty.path, file, *pasted_on_windows(hint)).stderr.endswith("6,500 kg → Weight 6,000 kg\n")
    assert empty.records().operations["quantity_kg"].sum() == 6000


def test_rows_that_are_left_out_are_named_and_saved(tmp_path):
    (file,) = write_files(tmp_path, ledger=BLOCKED["faulty"][0])
    done = run_import(tmp_path / "farm.db", file, "--skip-faulty", "--faulty-out", tmp_path / "mend.csv")
    assert 'Left out: ledger.csv, row 5, column Area (ha): "big" is not a number.' in done.stderr
    assert list(pd.read_csv(tmp_path / "mend.csv")["Field"]) == ["D"]
