"""The language, the office's units and the second place for backups."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QLineEdit

from cropyield_desktop.records.units import HECTARES_IN, KILOGRAMS_IN, unit_of
from cropyield_desktop.runtime.messages import LANGUAGES, _, language
from cropyield_desktop.runtime.user_folder import save_preference
from cropyield_desktop.store import backups
from cropyield_desktop.ui.language import apply_language
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.layout import button, panel, row

if TYPE_CHECKING:
    from cropyield_desktop.ui.window import Window


def edit_settings(window: "Window") -> Form:
    session, tongue = window.session, Choice(LANGUAGES, shown=LANGUAGES.__getitem__)
    area, weight, place = Choice(HECTARES_IN), Choice(KILOGRAMS_IN), QLineEdit(placeholderText=_("Such as a USB stick"))
    tongue.value, area.value, weight.value = language(), unit_of("area_ha")[0], unit_of("quantity_kg")[0]
    browse = button(_("Choose…"), lambda: place.setText(QFileDialog.getExistingDirectory(window) or place.text()))
    of_workspace = {_("Area"): area, _("Weight"): weight, _("Second place for backups"): panel(row((place, 1), browse))}
    before = str(backups.second_place(session.workspace) or "") if session else ""
    place.setText(before)

    def save() -> None:
        if session and place.text() != before:
            backups.set_second_place(session.workspace, place.text())
            session.back_up()
        save_preference("language", tongue.value)
        apply_language(tongue.value)
        if session:
            session.choose("units", {"area": area.value, "weight": weight.value})
        window.rebuild()

    return Form(window, _("Settings"), {"Language / 語言": tongue, **(of_workspace if session else {})}, save)
