import os
import shutil
import subprocess
import sys

import pytest

from cropyield_desktop.runtime.user_folder import user_folder
from tests.plugin_host.test_plugins import FIT, plugin_file

# Every Python that the tests start runs this first, workers too, and so begins as it would under pythonw.exe.
LIKE_PYTHONW = """
import sys
sys.stdin = sys.stdout = sys.stderr = sys.__stdin__ = sys.__stdout__ = sys.__stderr__ = None
"""
CHATTER = """\
        import sys, tqdm, warnings
        print("訓練中")
        sys.stdout.write("訓練中")
        sys.__stderr__.write("訓練中")
        warnings.warn("訓練中")
        list(tqdm.trange(3))
        assert sys.stdin.read() == ""
"""
SCRIPT = """
import pathlib, sys
from cropyield_desktop.testing import check_plugin
assert sys.stderr is None
pathlib.Path(sys.argv[2]).write_text(*check_plugin(sys.argv[1]))
"""


@pytest.fixture
def pythonw(tmp_path, monkeypatch):
    (tmp_path / "startup").mkdir()
    (tmp_path / "startup" / "sitecustomize.py").write_text(LIKE_PYTHONW)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "startup"), prepend=os.pathsep)
    # With this set, loky would not touch the workers' standard error.
    monkeypatch.delenv("PYTHONFAULTHANDLER", raising=False)
    return lambda *words: subprocess.run([sys.executable, *map(str, words)], stdin=subprocess.DEVNULL, check=True)


def test_a_script_without_streams_trains_a_plugin_that_prints(pythonw, tmp_path):
    pythonw("-c", SCRIPT, plugin_file(tmp_path, "chatty", FIT, CHATTER + FIT), tmp_path / "passed.txt")
    assert (tmp_path / "passed.txt").read_text() == "chatty"


def test_a_command_without_streams_draws_its_progress_bar_nowhere(pythonw, tmp_path):
    # The bar appears only after half a second.
    slow = plugin_file(tmp_path, "slow", "import numpy", "import time; time.sleep(0.6); import numpy")
    shutil.copy(slow, user_folder("plugins"))
    pythonw("-m", "cropyield_desktop", "plugins", "list", "--out", tmp_path / "models.csv")
    assert "slow,slow,cycles regions,ready" in (tmp_path / "models.csv").read_text("utf-8")
