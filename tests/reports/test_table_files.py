import pandas as pd
import pytest

from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.store import backups
from tests.full_disk import cropyield_on_a_full_disk
from tests.helpers import load


def test_csv_keeps_formulas_as_text_and_marks_what_is_not_ascii(tmp_path):
    path = tmp_path / "table.csv"
    write_table(pd.DataFrame({"=name": ["=1+1", "'-a"], "kg": [-1.0, 0.25]}), path)
    assert path.read_bytes() == b"'=name,kg\n'=1+1,-1\n''-a,0.25\n"
    write_table(pd.DataFrame({"crop": ["蔥"]}), path)
    assert path.read_bytes() == "\ufeffcrop\n蔥\n".encode()


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_to_a_full_disk_gives_the_message_alone_and_leaves_the_earlier_file(empty, tmp_path, suffix):
    load(empty, stations="station,latitude\n" + "\n".join(f"Station {number},24" for number in range(200)))
    backups.back_up_if_due(empty)
    (tmp_path / "out").mkdir()
    earlier = tmp_path / "out" / f"stations.{suffix}"
    earlier.write_text("earlier")
    said = cropyield_on_a_full_disk(
        "export", empty.path, earlier.parent, "--format", suffix, "--replace", largest_file_bytes=500
    )
    assert said == [f"{earlier} cannot be written: File too large."]
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


def test_templates_to_a_full_disk_give_the_message_alone_and_leave_nothing(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    said = cropyield_on_a_full_disk("templates", folder, largest_file_bytes=500)
    assert said == [f"{folder / 'Ledger.xlsx'} cannot be written: File too large."]
    assert list(folder.iterdir()) == []
