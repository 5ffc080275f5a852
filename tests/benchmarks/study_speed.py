"""Time `study --only models` beside the plain PyTorch baseline, in one run and on the same number of rows.

usage: study_speed.py DATA_DIR PLAIN_TRAINING_SCRIPT [--seeds N] [--epochs N] [--device cpu|cuda]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd


def seconds(*words):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("plain", type=Path)
    parser.add_argument("--seeds", default=5)
    parser.add_argument("--epochs", default=100)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", nargs="+", default=[1, 2], help="the baseline's thread counts")
    options = parser.parse_args()
    shared = ["--seeds", options.seeds, "--epochs", options.epochs, "--device", options.device]
    with tempfile.TemporaryDirectory() as scratch:
        # With its gaps filled, the study leaves no cycle out.
        weather = pd.read_csv(options.data / "weather.csv", parse_dates=["date"], index_col="date")
        filled = weather.groupby("station").apply(lambda days: days.asfreq("D").interpolate(limit_direction="both"))
        filled.to_csv(Path(scratch, "weather.csv"))
        tables = [options.data / f"{name}.csv" for name in ("plots", "cycles", "operations")]
        workspace = Path(scratch, "study.db")
        seconds("-m", "cropyield_desktop", "import", workspace, Path(scratch, "weather.csv"), *tables)
        ours = seconds("-m", "cropyield_desktop", "study", workspace, "--out", scratch, "--only", "models", *shared)
        print(Path(scratch, "models.csv").read_text(), f"study: {ours:.1f} s", sep="", flush=True)
    for threads in options.threads:
        plain = seconds(options.plain, "--threads", threads, *shared)
        print(f"plain, {threads} threads: {plain:.1f} s, {plain / ours:.2f} times as long", flush=True)


if __name__ == "__main__":
    main()
