import pytest
from PySide6.QtWidgets import QMessageBox

from cropyield_desktop.reports.export import export_records
from cropyield_desktop.store.issued_outlooks import issued_outlooks
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import TODAY, contents
from tests.ui.driving import answer, menu, press, records_tab, settle, type_into, visit


def test_a_new_users_week(window, demo, tmp_path, choose_file):
    choose_file(path := tmp_path / "ours.db")
    press(window, "New workspace…")
    export_records(demo.records(), tmp_path / "files")
    dialog = window.import_paths([tmp_path / "files"])
    settle(window)
    press(dialog, "Import")
    settle(window)
    growing = window.session.snapshot.forecast.outlook.cycles.query("stage == 'growing'").sort_values("harvest_date")

    form = window.view.forms.operation(list(growing["cycle"][:2]))
    form.fields["Operation"].value = "weeding"
    form.submit()
    form = window.view.forms.harvest([growing["cycle"].iloc[0]])
    form.fields["Weight"].setValue(7000)
    form.submit()
    settle(window)
    snapshot = window.session.snapshot.forecast
    assert (snapshot.known.records.operations["operation"] == "weeding").sum() == 2
    assert snapshot.known.cycles.at[growing.index[0], "yield_kg_ha"] == pytest.approx(7000 / growing["area_ha"].iloc[0])
    # Nobody asked for it, but the model has learnt from the new harvest.
    assert snapshot.models["bok choy"].trained.example_count == len(snapshot.known.finished("bok choy"))

    before, page = contents(window.session.workspace), records_tab(window, "operations")
    page.search.setText("harvest 2025-10-15")
    type_into(window, page.table, 0, "date", "2015-10-15")
    assert "harvest before the cycle was sown" in page.problem.text()
    type_into(window, page.table, 0, "quantity_kg", "70000")
    assert contents(window.session.workspace) == before
    answer(window, "It is right: save")
    assert contents(window.session.workspace) != before
    menu(window, "Undo")
    assert contents(window.session.workspace) == before

    page = records_tab(window, "contracts")
    for column, words in {
        "buyer": "Market",
        "crop": "bok choy",
        "week_start": "2025-10-20",
        "quantity_kg": "90,000",
    }.items():
        type_into(window, page.table, 2, column, words)
    outlook = visit(window, "outlook")
    assert outlook.weeks.frame_model.frame["shortfall_chance"].iloc[1] == 1
    choose_file(tmp_path / "week.pdf")
    press(outlook, "Save PDF…")
    settle(window)
    assert (tmp_path / "week.pdf").read_bytes().startswith(b"%PDF")

    choose_file(tmp_path / "stick.db")
    menu(window, "Back up now…")
    backed_up, page = contents(window.session.workspace), records_tab(window, "plots")
    page.table.selectAll()
    press(page, "Delete…")
    assert "Cycles: " in page.findChild(QMessageBox).text()
    press(page.findChild(QMessageBox), "Delete")
    settle(window)
    assert window.session.snapshot.timeline.cycles.empty
    menu(window, "Restore a backup…")
    press(window, "Restore")
    settle(window)
    window.close()
    assert contents(Workspace(path)) == backed_up
    assert set(issued_outlooks(Workspace(path)).forecasts["as_of"]) == {TODAY}
