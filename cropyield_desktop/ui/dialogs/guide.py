"""The guide for staff, read offline."""

from importlib import resources

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTextBrowser, QWidget

from cropyield_desktop.runtime.messages import _, language

# The screenshots are scaled to fit a window that fits a small screen.
_PICTURE_WIDTH_PX = 860


class Guide(QTextBrowser):
    """A window of its own, in the user's language."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Guide"))
        self.resize(_PICTURE_WIDTH_PX + 70, 680)
        self.document().setDocumentMargin(20)
        name = "guide.md" if language() == "en" else f"guide.{language()}.md"
        self.setSource(QUrl.fromLocalFile(str(resources.files("cropyield_docs") / name)))
        self.show()

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        found = super().loadResource(kind, name)
        if QUrl(name).path().endswith(".png") and found:
            return QImage.fromData(found).scaledToWidth(_PICTURE_WIDTH_PX, Qt.TransformationMode.SmoothTransformation)
        return found
