"""PDF documents, made of the same charts and tables as the window shows."""

import html
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import pandas as pd
from PySide6.QtCore import QBuffer, QIODevice, QLoggingCategory, QMarginsF, QSizeF, Qt, QUrl
from PySide6.QtGui import QFont, QImage, QPagedPaintDevice, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication, QWidget

from cropyield_desktop.records.readable import cell_text, heading_of
from cropyield_desktop.runtime.files import replacing
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.theme import paper_colours

W = TypeVar("W", bound=QWidget)
_PAGE_WIDTH_PX = 680
_PIXELS_PER_INCH = 96
_SHARPNESS = 2
_STYLE = """
body { color: #1c2421; } h1 { font-size: 17pt; } h2 { font-size: 11.5pt; margin-top: 14px; margin-bottom: 4px; }
th { color: #5d6a65; font-weight: normal; border-bottom: 1px solid #8c949c; }
table { border-collapse: collapse; margin: 6px 0; }
td { white-space: nowrap; } td, th { padding: 2px 4px; }
"""


def ensure_application() -> None:
    """Qt needs an application to lay out text, even on the command line."""
    if QApplication.instance() is None:
        # Windows can always use its own platform, and only that one finds the system's fonts.
        arguments = [] if os.name == "nt" else ["-platform", "offscreen"]
        # That platform remarks on every widget that is shown.
        QLoggingCategory.setFilterRules("default.warning=false")
        QApplication([sys.argv[0], *arguments])


class Document:
    def __init__(self, title: str, *, simulated: bool) -> None:
        ensure_application()
        self._title, self._parts, self._images = title, [f"<h1>{html.escape(title)}</h1>"], list[QImage]()
        if simulated:
            self.paragraph(_("Simulated data: nothing in this workspace was measured."))

    def heading(self, words: str, *, new_page: bool = False) -> None:
        self._parts.append(
            f"<h2 style='page-break-before:{'always' if new_page else 'auto'}'>{html.escape(words)}</h2>"
        )

    def paragraph(self, words: str) -> None:
        self._parts.append(f"<p style='margin:3px 0'>{html.escape(words)}</p>")

    def table(self, frame: pd.DataFrame) -> None:
        sides = ["right" if values.dtype.kind in "fi" else "left" for _name, values in frame.items()]

        def cells(tag: str, texts: list[str]) -> str:
            return "".join(
                f"<{tag} align={side}>{html.escape(text)}</{tag}>" for side, text in zip(sides, texts, strict=True)
            )

        rows = [
            f"<tr bgcolor={'#f3f5f4' if place % 2 else 'white'}>{cells('td', list(map(cell_text, frame, values)))}</tr>"
            for place, values in enumerate(frame.itertuples(index=False))
        ]
        head = f"<thead><tr>{cells('th', list(map(heading_of, frame)))}</tr></thead>"
        self._parts.append(f"<table width=100% cellspacing=0>{head}{''.join(rows)}</table>")

    @contextmanager
    def picture(self, make: Callable[[], W], height_px: int) -> Iterator[W]:
        """A widget to draw on, which then goes into the document. It is light whatever the window's theme."""
        with paper_colours():
            widget = make()
            widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            widget.setStyleSheet("background: white; color: #1c2421")
            widget.resize(_PAGE_WIDTH_PX, height_px)
            widget.show()
            yield widget
        # Axes learn the size of their labels only by being drawn.
        for _pass in range(3):
            widget.grab()
            QApplication.sendPostedEvents()
        image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_SHARPNESS)
        image.fill(Qt.GlobalColor.white)
        widget.render(image)
        widget.hide()
        widget.deleteLater()
        picture = f"<img src='picture{len(self._images)}' width={_PAGE_WIDTH_PX} height={height_px}>"
        self._parts.append(f"<p style='margin-top:8px'>{picture}</p>")
        self._images.append(image)

    def save(self, path: Path) -> None:
        """Safe on any thread."""
        buffer = QBuffer()
        buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        writer = QPdfWriter(buffer)
        writer.setTitle(self._title)
        self.print_on(writer)
        with replacing(path) as draft:
            draft.write_bytes(buffer.data().data())

    def print_on(self, device: QPagedPaintDevice) -> None:
        device.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        device.setPageMargins(QMarginsF(13, 13, 13, 13), QPageLayout.Unit.Millimeter)
        document = QTextDocument()
        document.setDefaultFont(QFont(QApplication.font().family(), 8))
        document.setDefaultStyleSheet(_STYLE)
        for place, image in enumerate(self._images):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture{place}"), image)
        document.setHtml(f"<body>{''.join(self._parts)}</body>")
        document.setPageSize(QSizeF(device.pageLayout().paintRectPixels(_PIXELS_PER_INCH).size()))
        document.print_(device)
