import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from cropyield_desktop.app import fieldwork
from cropyield_desktop.ui.dialogs.merge_dialog import MergeDialog
from tests.helpers import cycles_of, load, type_cells, write_files
from tests.importing.reconciling.test_versions import AS_FIRST, PAST, A, B, ledger
from tests.merging.test_two_offices import GROWING, copy_of
from tests.ui.driving import answer, menu, press, settle


def texts_of_row(table, row):
    return [table.item(row, column).text() for column in range(3)]


def test_a_dropped_workspace_is_merged_once_each_conflict_is_settled_and_undone_in_one_step(window, empty):
    load(empty, first=ledger(PAST, A, B))
    south = copy_of(empty, "south")
    for office, weight_kg in ((empty, 9000), (south, 7000)):
        fieldwork.weigh_harvest(office, GROWING, pd.Timestamp("2025-05-15"), weight_kg, last_cut=True)
        type_cells(office, "operations", "quantity_kg == 10000", quantity_kg=weight_kg + 1)
    before = cycles_of(empty)
    window.open_workspace(empty.path)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(south.path)])
    window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    answer(window, "Merge…")
    dialog = window.findChild(MergeDialog)
    assert texts_of_row(dialog.changes.questions, 1)[1:] == ["Weight 9,000 kg", "Weight 7,000 kg"]
    press(dialog, "Keep both")
    settle(window)
    assert not dialog.merge_button.isEnabled()
    dialog.changes.questions.cellWidget(0, 3).value = "theirs"
    settle(window)
    press(dialog, "Merge")
    settle(window)
    assert cycles_of(empty) == [("A", "kale", "01-05", 7001), AS_FIRST[1], ("B", "kale", "04-05", 16000)]
    menu(window, "Undo")
    assert cycles_of(empty) == before


def test_the_import_dialog_shows_old_beside_new_and_asks_about_each_row_that_has_gone(window, empty, tmp_path):
    load(empty, first=ledger(PAST, A, B, "C,kale,0.5,2025-04-09,,"))
    window.open_workspace(empty.path)
    dialog = window.import_paths(write_files(tmp_path, second=ledger(PAST.replace("10000", "9000"), A)))
    for place, choice in enumerate(("remove", "keep")):
        settle(window)
        assert not dialog.import_button.isEnabled()
        dialog.changes.questions.cellWidget(place, 3).value = choice
    settle(window)
    assert dialog.summary.text() == "Cycles: 1 removed, 2 unchanged.  Operations: 1 changed, 1 removed, 2 unchanged."
    assert ["Weight 10,000 kg", "Weight 9,000 kg"] in dialog.changes.differences.frame_model.frame.iloc[
        :, 1:
    ].to_numpy().tolist()
    press(dialog, "Import")
    settle(window)
    assert cycles_of(empty) == [("A", "kale", "01-05", 9000), AS_FIRST[1], ("C", "kale", "04-09", 0)]
