import os
import subprocess
import sys
from pathlib import Path


def test_the_benchmarks_still_run():
    command = [sys.executable, "-m", "tests.benchmarks.everything", "--cycles", "50", "--only", "window", "supply"]
    printed = subprocess.check_output(
        command, cwd=Path(__file__).parents[2], env=os.environ | {"RETRAININGS": "1"}, encoding="utf-8"
    )
    assert "frames a second" in printed
    assert "0 workers left" in printed
