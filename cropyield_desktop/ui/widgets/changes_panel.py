"""What an import or a merge would do, in tabs: the questions to settle, the changes old beside new, and the notes."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTableWidget, QTableWidgetItem, QTabWidget

from cropyield_desktop.records.decisions import CHOICES, Conflict, Decisions
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, column, panel, row, text, tooltip

# More would be slow to show, and nobody settles so many one by one.
_MOST_QUESTIONS = 200
_CHOICE_COLUMN = 3
_CHOICE_WIDTH_PX = 200
_ENTRY_WIDTH_PX = 440


class ChangesPanel(QTabWidget):
    """`theirs` heads the column of the other source's values."""

    decided = Signal()

    def __init__(self, theirs: str) -> None:
        super().__init__()
        self.decisions = Decisions()
        self._conflicts: list[Conflict] = []
        self.messages = QPlainTextEdit(readOnly=True)
        self.differences = FrameTable("changed")
        self.questions = QTableWidget(0, _CHOICE_COLUMN + 1)
        self.questions.setHorizontalHeaderLabels([label("record"), _("Here"), theirs, _("Which stands")])
        self.questions.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.questions.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.questions.verticalHeader().hide()
        for table in (self.questions, self.differences):
            table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.questions.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.questions.setColumnWidth(0, _ENTRY_WIDTH_PX)
        self.questions.horizontalHeader().setSectionResizeMode(_CHOICE_COLUMN, QHeaderView.ResizeMode.Fixed)
        self.questions.setColumnWidth(_CHOICE_COLUMN, _CHOICE_WIDTH_PX)
        self._for_all = {
            (matter, choice): button(_choice_in_words(matter, choice), partial(self._choose_for_all, matter, choice))
            for matter, choices in CHOICES.items()
            for choice in choices
        }
        for each in self._for_all.values():
            each.setAutoDefault(False)
        self._questions_tab = panel(
            column((self.questions, 1), row(None, text(_("For all:"), "muted"), *self._for_all.values()))
        )
        for tab in (self.messages, self.differences, self._questions_tab):
            self.addTab(tab, "")
        self.show_changes([], pd.DataFrame(), [])

    def show_changes(
        self, conflicts: list[Conflict], differences: pd.DataFrame, lines: list[str], *, lines_first: bool = False
    ) -> None:
        """Bring the tab forward that needs the user most. `lines_first` is for lines that stand in the way."""
        self._conflicts = conflicts
        self.messages.setPlainText("\n".join(lines))
        self.differences.show_frame(differences)
        if len(differences):
            self.differences.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
            self.differences.setColumnWidth(0, _ENTRY_WIDTH_PX)
        self._show_questions()
        self.questions.resizeRowsToContents()
        open_count = len(self.decisions.unsettled(conflicts))
        titles = (_("Notes"), _("Changes"), _("Questions ({count:,} open)", count=open_count))
        for place, (title, is_shown) in enumerate(zip(titles, (True, len(differences), conflicts), strict=True)):
            self.setTabText(place, title)
            self.setTabVisible(place, bool(is_shown))
        if open_count:
            self.setCurrentWidget(self._questions_tab)
        elif lines_first or not (conflicts or len(differences)):
            self.setCurrentWidget(self.messages)
        elif not conflicts:
            self.setCurrentWidget(self.differences)

    def _show_questions(self) -> None:
        shown = self._conflicts[:_MOST_QUESTIONS]
        self.questions.setRowCount(len(shown))
        for place, conflict in enumerate(shown):
            for position, words in enumerate((conflict.subject, conflict.here, conflict.there)):
                item = QTableWidgetItem(words)
                item.setToolTip(tooltip(words))
                self.questions.setItem(place, position, item)
            choice = Choice(shown=partial(_choice_in_words, conflict.matter))
            choice.offer([None, *conflict.choices], self.decisions.on(conflict))
            choice.currentIndexChanged.connect(
                lambda _index, key=conflict.key, box=choice: self._choose({key: box.value})
            )
            self.questions.setCellWidget(place, _CHOICE_COLUMN, choice)
        offered = {(conflict.matter, choice) for conflict in self._conflicts for choice in conflict.choices}
        for key, each in self._for_all.items():
            each.setVisible(key in offered)

    def _choose_for_all(self, matter: str, choice: str) -> None:
        self._choose({each.key: choice for each in self._conflicts if each.matter == matter and choice in each.choices})

    def _choose(self, choices: dict[str, str]) -> None:
        self.decisions = Decisions(each={**self.decisions.each, **choices})
        self.decided.emit()


def counts_in_words(counts: pd.DataFrame) -> str:
    """An import's or a merge's counts, without those that are 0."""
    sentences = []
    for of_table in counts.to_dict("records"):
        parts = {
            "new": _("{count:,} new", count=of_table["new"]),
            "changed": _("{count:,} changed", count=of_table["changed"]),
            "removed": _("{count:,} removed", count=of_table["removed"]),
            "unchanged": _("{count:,} unchanged", count=of_table.get("unchanged", 0)),
        }
        if words := listed(part for name, part in parts.items() if of_table.get(name)):
            sentences.append(_("{table}: {counts}.", table=label(of_table["table"]), counts=words))
    return "  ".join(sentences) or _("Nothing would change.")


def _choice_in_words(matter: str, choice: str | None) -> str:
    return {
        ("conflicts", "mine"): _("Keep mine"),
        ("conflicts", "theirs"): _("Take theirs"),
        ("conflicts", "both"): _("Keep both"),
        ("gone", "keep"): _("Keep the record"),
        ("gone", "remove"): _("Remove the record"),
        ("past_cycles", "keep"): _("Leave them as they were"),
        ("past_cycles", "follow"): _("Correct them too"),
    }.get((matter, choice or ""), _("Choose…"))
