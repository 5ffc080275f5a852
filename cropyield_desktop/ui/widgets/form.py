"""A dialog of labelled fields that stays open, with the reason, when what was entered is refused."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QWidget,
)

from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.ui.widgets.layout import button, column, row, text


class Form(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget],
        submit: Callable[[], object],
        about: str = "",
        action: str = "",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.fields, self._submit, self.error = fields, submit, text("", "warning", wrap=True)
        grid = QFormLayout()
        for name, field in fields.items():
            grid.addRow(text(name), field)
        save, cancel = button(action or _("Save"), self.submit, primary=True), button(_("Cancel"), self.reject)
        self.setLayout(
            layout := column(text(about, "muted", wrap=True), (grid, 1), self.error, row(None, cancel, save))
        )
        layout.setContentsMargins(16, 12, 16, 12)
        save.setDefault(True)
        self.error.hide()
        self.open()

    def submit(self) -> None:
        try:
            self._submit()
        except Refusal as refusal:
            self.error.setText(str(refusal))
            self.error.show()
        else:
            self.accept()
