import time

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        QApplication.processEvents()
        time.sleep(0.005)


def settle(window):
    for _round in range(3):
        QApplication.processEvents()
        wait_until(lambda: not (window.session and window.session.busy))


def visit(window, name):
    page = window.view.go_to(name)
    settle(window)
    return page


def press(parent, words):
    (button,) = [each for each in parent.findChildren(QPushButton) if each.text() == words and each.isVisible()]
    assert button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def pixels_of(chart, colour, tolerance=12):
    """How many of the pixels drawn inside a chart's axes have this colour."""
    image = chart.plot.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.array(image.constBits()).reshape(-1, 4).astype(int)
    return int((np.abs(pixels - QColor(colour).getRgb()).max(axis=1) <= tolerance).sum())
