import pandas as pd
import pytest

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading import sheets
from cropyield_desktop.reports.table_files import write_table
from cropyield_desktop.runtime.messages import Refusal


@pytest.mark.parametrize("limit", ["MAX_FILE_MB", "MAX_UNPACKED_MB", "MAX_ROWS"])
def test_input_past_a_limit_is_refused(empty, tmp_path, monkeypatch, limit):
    write_table(pd.DataFrame({"plot": ["A", "B"], "station": "S"}), tmp_path / "plots.xlsx")
    monkeypatch.setattr(sheets, limit, 0)
    with pytest.raises(Refusal, match="limit of"):
        import_files(empty.path, [tmp_path / "plots.xlsx"], Answers())
