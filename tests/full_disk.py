"""A command on a disk that is all but full."""

import subprocess
import sys

import pytest

_LIMITED = """
import resource, sys
from cropyield_desktop.cli.main import main
limit = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
main()
"""


def cropyield_on_a_full_disk(*words, largest_file_bytes):
    """The lines that the command prints as it fails, when no file can grow past that size, temporary ones included."""
    pytest.importorskip("resource", reason="Windows has no limit on file size to set")
    # Without -B, Python would leave compiled modules that are cut short.
    command = [sys.executable, "-B", "-c", _LIMITED, *map(str, [largest_file_bytes, *words])]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 1, done.stderr
    return done.stderr.splitlines()
