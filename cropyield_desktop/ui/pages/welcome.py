"""The first page, before a workspace is open."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text


class WelcomePage(QWidget):
    def __init__(
        self,
        demo: Callable[[], object],
        import_: Callable[[], object],
        new: Callable[[], object],
        open_: Callable[[], object],
        restore: Callable[[], object],
    ) -> None:
        super().__init__()
        self.demo_button = button(_("Try the demo"), demo, primary=True)
        ways = [
            (self.demo_button, _("A simulated bok choy cooperative, with crops in the field today.")),
            (button(_("Import files…"), import_), _("Start from the ledgers and weather downloads that you have.")),
            (button(_("New workspace…"), new), _("Start empty and type your plots and sowings.")),
            (button(_("Open a workspace…"), open_), _("Go on with a workspace that you or a colleague made.")),
            (button(_("Restore a backup…"), restore), _("Bring your records to a new computer, or back from damage.")),
        ]
        for widget, _words in ways:
            widget.setMinimumSize(190, 40)
        lead = text(
            _("How much you will harvest, when, and how sure that is. Everything stays on this computer."), "muted"
        )
        box = card(
            "", text(_("Crop Yield Desktop"), "title"), lead, *(row(widget, (text(words), 1)) for widget, words in ways)
        )
        box.setContentsMargins(24, 20, 24, 20)
        self.setLayout(column(None, row(None, box, None), None))
