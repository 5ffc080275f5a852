import subprocess
import sys


def test_threads_take_turns_no_faster_than_windows_can_wait():
    code = """
import sys
from PySide6.QtWidgets import QApplication
from cropyield_desktop.ui.application import prepare
prepare(QApplication([]))
print(sys.getswitchinterval())
"""
    assert 0.001 <= float(subprocess.check_output([sys.executable, "-c", code])) < 0.005
