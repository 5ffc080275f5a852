"""The form for the language, the office's units and the second place for backups."""

from collections.abc import Callable

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from cropyield_desktop.app.backups import second_place, set_second_place
from cropyield_desktop.app.settings import save_language, save_units
from cropyield_desktop.records.units import HECTARES_IN, KILOGRAMS_IN, unit_of
from cropyield_desktop.runtime.messages import LANGUAGES, _, language
from cropyield_desktop.ui.language import apply_language
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.layout import button, panel, row

# In both languages, so that it can be found by someone who cannot read the one in use.
_LANGUAGE_LABEL = "Language / 語言"


def settings_form(parent: QWidget, session: Session | None, on_saved: Callable[[], None]) -> Form:
    """The open form. With no workspace, it has the language alone."""
    language_field = Choice(LANGUAGES, shown=LANGUAGES.__getitem__)
    language_field.value = language()
    office = _OfficeFields(parent, session) if session else None

    def save() -> None:
        if office:
            office.save()
        save_language(language_field.value)
        apply_language(language_field.value)
        on_saved()
        if session:
            # The forecasts' notes are in the language and the units that they were made with.
            session.refresh()

    return Form(parent, _("Settings"), {_LANGUAGE_LABEL: language_field, **(office.fields if office else {})}, save)


class _OfficeFields:
    """The settings that belong to a workspace."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent = parent
        self._session = session
        self._area = Choice(HECTARES_IN)
        self._area.value, _hectares = unit_of("area_ha")
        self._weight = Choice(KILOGRAMS_IN)
        self._weight.value, _kilograms = unit_of("quantity_kg")
        self._units_before = (self._area.value, self._weight.value)
        self._place_before = str(second_place(session.workspace) or "")
        self._place = QLineEdit(self._place_before, placeholderText=_("Such as a USB stick"))
        self.fields: dict[str, QWidget] = {
            _("Area"): self._area,
            _("Weight"): self._weight,
            _("Second place for backups"): panel(row((self._place, 1), button(_("Choose…"), self._browse))),
        }

    def save(self) -> None:
        if self._place.text() != self._place_before:
            set_second_place(self._session.workspace, self._place.text())
            self._session.back_up_if_due()
        # Only if they changed, so that the language can be changed beside a read-only workspace.
        if (self._area.value, self._weight.value) != self._units_before:
            save_units(self._session.workspace, self._area.value, self._weight.value)

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._parent):
            self._place.setText(folder)
