"""The forms for a week's field work, reached from the toolbar and from the pages."""

from collections.abc import Callable, Sequence

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cropyield_desktop.app import fieldwork
from cropyield_desktop.app.clock import today
from cropyield_desktop.app.cycle_details import expected_weight_in_words
from cropyield_desktop.app.editing import names_in_use
from cropyield_desktop.app.workspaces import Workspace
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import STARTS
from cropyield_desktop.records.units import unit_of
from cropyield_desktop.runtime.messages import _, ngettext
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.date_field import DateField
from cropyield_desktop.ui.widgets.fields import Choice, Ticks, count_field, number_field, open_choice
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.layout import text

# A spin box needs some limit, and this one is no office's.
_HEAVIEST = 1e9


class FieldworkForms:
    """Each method opens a form and returns it. Some can be given the names of cycles to start with."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session = session
        self._parent = parent

    def entries(self) -> dict[str, Callable[..., Form]]:
        """The words of each menu entry, and what it opens."""
        return {
            _("Sowing…"): self.sowing,
            _("Operation…"): self.operation,
            _("Weigh a harvest…"): self.harvest,
            _("Estimated loss…"): self.loss,
            _("Failed or abandoned…"): self.ending,
            _("Plan sowings…"): self.planned_sowings,
            _("Contract…"): self.contract,
        }

    def sowing(self) -> Form:
        """A sowing or transplanting on any number of plots."""
        crop = self._crop_field()
        operation = Choice(STARTS, shown=label)
        date = DateField(today())
        plots = self._plots_field()
        return self._form(
            _("Record a sowing"),
            {label("crop"): crop, label("operation"): operation, label("date"): date, label("plots"): plots},
            lambda workspace: fieldwork.record_sowing(workspace, crop.value, plots.value, operation.value, date.value),
            _("A sowing that was planned for about this date is carried out, not added again."),
        )

    def operation(self, chosen: Sequence[str] = ()) -> Form:
        """One operation on any number of growing crops."""
        operation = open_choice(fieldwork.operations_to_offer(self._session.workspace), label)
        date = DateField(today())
        cycles = Ticks(self._cycles_in_the_field(), chosen)
        return self._form(
            _("Record an operation"),
            {label("operation"): operation, label("date"): date, label("plots"): cycles},
            lambda workspace: fieldwork.record_operation(workspace, cycles.value, operation.value, date.value),
        )

    def harvest(self, chosen: Sequence[str] = ()) -> Form:
        """The weight of one cut."""
        words_of_cycle = self._cycles_in_the_field()
        cycle = Choice(shown=words_of_cycle.__getitem__)
        cycle.offer(words_of_cycle, chosen[0] if chosen else None)
        date = DateField(today())
        unit, kilograms = unit_of("quantity_kg")
        weight = number_field(0, 0, _HEAVIEST, unit, decimals=2)
        last_cut = QCheckBox(_("This was the last cut"))

        expected = text("", "muted")

        def follow_cycle() -> None:
            last_cut.setChecked(fieldwork.next_cut_is_usually_last(self._session.workspace, cycle.value))
            expected.setText(expected_weight_in_words(self._session.snapshot, cycle.value))

        cycle.currentIndexChanged.connect(follow_cycle)
        follow_cycle()

        def save(workspace: Workspace) -> None:
            weight_kg = weight.value() * kilograms
            fieldwork.weigh_harvest(workspace, cycle.value, date.value, weight_kg, last_cut=last_cut.isChecked())

        fields = {label("plot"): cycle, _("Cut on"): date, _("Expected"): expected, _("Weight"): weight, "": last_cut}
        return self._form(_("Weigh a harvest"), fields, save)

    def loss(self, chosen: Sequence[str] = ()) -> Form:
        """An estimated loss on any number of growing crops."""
        date = DateField(today())
        loss = number_field(30, 0, 100, "%")
        cause = QLineEdit()
        cycles = Ticks(self._cycles_in_the_field(), chosen)
        return self._form(
            _("Record an estimated loss"),
            {label("date"): date, _("Loss"): loss, label("cause"): cause, label("plots"): cycles},
            lambda workspace: fieldwork.record_loss(workspace, cycles.value, date.value, loss.value(), cause.text()),
            _("The supply follows your estimate. The model's own figure stays in the forecast table."),
        )

    def ending(self, chosen: Sequence[str] = ()) -> Form:
        """Crops that failed or were abandoned."""
        outcome = Choice(("failed", "abandoned"), shown=label)
        date = DateField(today())
        cycles = Ticks(self._cycles_in_the_field(), chosen)
        return self._form(
            _("Close cycles without a harvest"),
            {label("outcome"): outcome, label("date"): date, label("plots"): cycles},
            lambda workspace: fieldwork.end_cycles(workspace, cycles.value, outcome.value, date.value),
            _("Forecasts learn from a failed crop, a true loss, but not from one abandoned for other reasons."),
        )

    def planned_sowings(self) -> Form:
        """A series of sowings at equal intervals."""
        crop = self._crop_field()
        first = DateField(today() + pd.Timedelta(days=1))
        every = count_field(7, 1, 365, lambda days: ngettext("day", "days", days))
        count = number_field(4, 1, 200)
        plots_each = number_field(1, 1, 500)
        plots = self._plots_field()

        def save(workspace: Workspace) -> None:
            fieldwork.plan_sowings(
                workspace,
                crop.value,
                plots.value,
                first.value,
                every_days=int(every.value()),
                count=int(count.value()),
                plots_each=int(plots_each.value()),
            )

        fields = {
            label("crop"): crop,
            _("First sowing"): first,
            _("Repeat every"): every,
            _("Number of sowings"): count,
            _("Plots each time"): plots_each,
            label("plots"): plots,
        }
        return self._form(_("Plan a series of sowings"), fields, save, _("The ticked plots take turns."))

    def contract(self) -> Form:
        """An order for one week or for many."""
        buyer = open_choice(sorted(names_in_use(self._session.workspace, "contracts", "buyer")))
        crop = self._crop_field()
        first_week = DateField(today())
        weeks = number_field(1, 1, 520)
        unit, kilograms = unit_of("quantity_kg")
        weight = number_field(0, 0, _HEAVIEST, unit, decimals=2)

        def save(workspace: Workspace) -> None:
            weekly_kg = weight.value() * kilograms
            fieldwork.add_contract(workspace, buyer.value, crop.value, first_week.value, int(weeks.value()), weekly_kg)

        fields = {
            label("buyer"): buyer,
            label("crop"): crop,
            _("First week"): first_week,
            _("Number of weeks"): weeks,
            _("Weight each week"): weight,
        }
        return self._form(_("Add a contract"), fields, save)

    def _form(
        self, title: str, fields: dict[str, QWidget], save: Callable[[Workspace], object], about: str = ""
    ) -> Form:
        return Form(self._parent, title, fields, lambda: self._session.write(save), about)

    def _crop_field(self) -> Choice:
        return open_choice(names_in_use(self._session.workspace, "crops", "crop"))

    def _plots_field(self) -> Ticks:
        return Ticks({name: name for name in sorted(names_in_use(self._session.workspace, "plots", "plot"))})

    def _cycles_in_the_field(self) -> dict[str, str]:
        """The words for each cycle, by its name. Staff know a crop by its plot and sowing."""
        cycles = fieldwork.cycles_in_the_field(self._session.workspace)
        return {
            each.cycle: f"{each.plot} · {each.crop} · {each.sown.date() if pd.notna(each.sown) else each.cycle}"
            for each in cycles.itertuples()
        }
