"""Small pieces that every page is made of. Text shown through them is never read as markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def text(words: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(words)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


def tooltip(words: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(words)}</p>"


def button(words: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(words)
    widget.setObjectName("primary" if primary else "")
    widget.clicked.connect(lambda: on_click())
    return widget


def row(*parts: Part) -> QBoxLayout:
    """Parts side by side. None is a spring, and a pair gives a part its share of the spare room."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(title: str, *parts: Part) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    frame.setLayout(layout := column(*([text(title, "heading")] if title else []), *parts))
    layout.setContentsMargins(10, 8, 10, 8)
    return frame


def _filled(layout: QBoxLayout, parts: tuple[Part, ...]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)
    return layout
