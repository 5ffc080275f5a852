"""The forms for a week's field work, reached from the toolbar and from the pages."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cropyield_desktop.app import fieldwork
from cropyield_desktop.app.clock import today
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import CUTS, OUTCOMES, PLANNED_HARVEST, PLANS, STARTS
from cropyield_desktop.records.units import unit_of
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, DateField, Ticks, number_field, open_choice
from cropyield_desktop.ui.widgets.form import Form

_USUAL_OPERATIONS = ("fertilization_1", "thinning", "fertilization_2", "irrigation", "weeding", "spraying")


class FieldworkForms:
    """Each form can be opened with some cycles already chosen."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def entries(self) -> dict[str, Callable[..., Form]]:
        return {
            _("Sowing…"): self.sowing,
            _("Operation…"): self.operation,
            _("Weigh a harvest…"): self.harvest,
            _("Estimated loss…"): self.loss,
            _("Failed or abandoned…"): self.ending,
            _("Plan sowings…"): self.series,
            _("Contract…"): self.contract,
        }

    def sowing(self, chosen: Sequence[str] = ()) -> Form:
        crop, plots, date, kind = self._crop(), self._plots(), DateField(today()), Choice(STARTS, shown=label)
        return self._form(
            _("Record a sowing"),
            {label("crop"): crop, label("operation"): kind, label("date"): date, label("plots"): plots},
            lambda workspace: fieldwork.record_sowing(workspace, crop.value, plots.value, kind.value, date.value),
            _("A sowing that was planned for about this date is carried out, not added again."),
        )

    def operation(self, chosen: Sequence[str] = ()) -> Form:
        used = self._session.workspace.records().operations["operation"].value_counts().index[:30]
        names = [name for name in [*used, *_USUAL_OPERATIONS] if name not in (*STARTS, *CUTS, *PLANS)]
        name = open_choice(dict.fromkeys([*names, *CUTS, PLANNED_HARVEST]), label)
        cycles, date = Ticks(self._open_cycles(), chosen), DateField(today())
        return self._form(
            _("Record an operation"),
            {label("operation"): name, label("date"): date, label("plots"): cycles},
            lambda workspace: fieldwork.record_operation(workspace, cycles.value, name.value, date.value),
        )

    def harvest(self, chosen: Sequence[str] = ()) -> Form:
        options, (unit, kilograms) = self._open_cycles(), unit_of("quantity_kg")
        cycle, date, weight = Choice(shown=options.__getitem__), DateField(today()), number_field(0, 0, 1e9, unit, 2)
        cycle.offer(options, chosen[0] if chosen else None)
        last = QCheckBox(_("This was the last cut"))
        last.setChecked(True)

        def save(workspace: Workspace) -> None:
            if not cycle.value or not weight.value():
                raise Refusal(
                    _("Choose a plot and enter the weight. If there was nothing to weigh, record the crop as failed.")
                )
            fieldwork.weigh_harvest(
                workspace, cycle.value, date.value, weight.value() * kilograms, last_cut=last.isChecked()
            )

        return self._form(
            _("Weigh a harvest"), {label("plot"): cycle, _("Cut on"): date, _("Weight"): weight, "": last}, save
        )

    def loss(self, chosen: Sequence[str] = ()) -> Form:
        cycles, date = Ticks(self._open_cycles(), chosen), DateField(today())
        loss, cause = number_field(30, 0, 100, "%"), QLineEdit()
        return self._form(
            _("Record an estimated loss"),
            {label("date"): date, _("Loss"): loss, label("cause"): cause, label("plots"): cycles},
            lambda workspace: fieldwork.record_loss(workspace, cycles.value, date.value, loss.value(), cause.text()),
            _("The supply follows your estimate. The model's own figure stays in the forecast table."),
        )

    def ending(self, chosen: Sequence[str] = ()) -> Form:
        cycles, date, outcome = (
            Ticks(self._open_cycles(), chosen),
            DateField(today()),
            Choice(OUTCOMES[1:], shown=label),
        )
        return self._form(
            _("Close cycles without a harvest"),
            {label("outcome"): outcome, label("date"): date, label("plots"): cycles},
            lambda workspace: fieldwork.end_cycles(workspace, cycles.value, outcome.value, date.value),
            _("Forecasts learn from a failed crop, a true loss, but not from one abandoned for other reasons."),
        )

    def series(self, chosen: Sequence[str] = ()) -> Form:
        crop, plots, first = self._crop(), self._plots(), DateField(today() + pd.Timedelta(days=1))
        every, count, each = number_field(7, 1, 365, _("days")), number_field(4, 1, 200), number_field(1, 1, 500)
        fields = {
            label("crop"): crop,
            _("First sowing"): first,
            _("Repeat every"): every,
            _("Number of sowings"): count,
            _("Plots each time"): each,
            label("plots"): plots,
        }
        return self._form(
            _("Plan a series of sowings"),
            fields,
            lambda workspace: fieldwork.plan_sowings(
                workspace,
                crop.value,
                plots.value,
                first.value,
                int(every.value()),
                int(count.value()),
                int(each.value()),
            ),
            _("The ticked plots take turns."),
        )

    def contract(self, chosen: Sequence[str] = ()) -> Form:
        unit, kilograms = unit_of("quantity_kg")
        buyer, crop = open_choice(sorted(self._session.workspace.records().contracts["buyer"].unique())), self._crop()
        week, weeks, weight = DateField(today()), number_field(1, 1, 520), number_field(0, 0, 1e9, unit, 2)

        def save(workspace: Workspace) -> None:
            weekly_kg = weight.value() * kilograms
            fieldwork.add_contract(workspace, buyer.value, crop.value, week.value, int(weeks.value()), weekly_kg)

        fields = {
            label("buyer"): buyer,
            label("crop"): crop,
            _("First week"): week,
            _("Number of weeks"): weeks,
            _("Weight each week"): weight,
        }
        return self._form(_("Add a contract"), fields, save)

    def _form(
        self, title: str, fields: dict[str, QWidget], save: Callable[[Workspace], object], about: str = ""
    ) -> Form:
        return Form(self._parent, title, fields, lambda: self._session.write(save), about)

    def _crop(self) -> Choice:
        return open_choice(self._session.workspace.records().crops["crop"])

    def _plots(self) -> Ticks:
        names: Iterable[str] = sorted(self._session.workspace.records().plots["plot"])
        return Ticks({name: name for name in names})

    def _open_cycles(self) -> dict[str, str]:
        facts = cycle_facts(self._session.workspace.records())
        cycles = facts[facts["closed_on"].isna() & facts["last_operation"].notna()].sort_values(["plot", "sown"])
        return {
            each.cycle: f"{each.plot} · {each.crop} · {each.sown.date() if pd.notna(each.sown) else each.cycle}"
            for each in cycles.itertuples()
        }
