"""What the pages share: they draw only while they are in view, and an empty one says what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.layout import panel, text


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._stale = session, True
        self.advice = text("", "muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.advice)
        session.changed.connect(self.redraw)

    def lay_out(self, layout: QLayout) -> None:
        self._stack.addWidget(panel(layout))

    def draw(self) -> str | None:
        """Fill the page, or return what the user should do for it to have something to show."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            advice = self.draw()
            self.advice.setText(advice or "")
            self._stack.setCurrentIndex(0 if advice else 1)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.redraw()

    def why_no_history(self) -> str:
        advice = _("Models learn from weighed harvests, and there are none by this date. Import your records.")
        return advice if self.session.snapshot else self.why_no_forecast()

    def why_no_forecast(self) -> str:
        session, snapshot = self.session, self.session.snapshot
        if session.problem:
            return session.problem
        if snapshot is None:
            return _("Reading the workspace…")
        if snapshot.known.cycles.empty:
            return _(
                "No crop had been sown or planned by this date.\n"
                "Import your records, or add plots under Records and record a sowing."
            )
        if snapshot.plan is None:
            return _(
                "Learning from past harvests. The forecast will appear here.\n"
                "If you cancelled that, press F5 to start again."
            )
        return _(
            "Nothing is growing or planned on this date.\nRecord a sowing, plan some, or choose an earlier as-of date."
        )
