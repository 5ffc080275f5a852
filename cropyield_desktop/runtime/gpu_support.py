"""GPU support added from a file: the CUDA build of the pinned torch, unpacked into the user's folder."""

import platform
import re
import shutil
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from cropyield_desktop.runtime.archives import unpack
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.runtime.user_folder import (
    GPU_PREFERENCE,
    TORCH_VERSION,
    gpu_folder,
    save_preference,
    user_folder,
)

_MAX_UNPACKED_MB = 12_000
_PROBE_LIMIT_S = 180
_PROBE = """
import sys
sys.path.insert(0, sys.argv[1])
import torch
assert torch.__file__.startswith(sys.argv[1]), "the wheel holds no torch"
for device in ["cpu"] + ["cuda"] * torch.cuda.is_available():
    torch.nn.LSTM(2, 2).to(device)(torch.ones(3, 1, 2, device=device))[0].sum().backward()
print(torch.cuda.get_device_name() if torch.cuda.is_available() else "")
"""


def wanted_wheel() -> str:
    """The name of the official file, with * for its CUDA version."""
    python = "cp{}{}".format(*sys.version_info)
    system = "win_amd64" if sys.platform == "win32" else f"*linux*_{platform.machine()}"
    return f"torch-{TORCH_VERSION}+cu*-{python}-{python}-{system}.whl"


def add_gpu_support(wheel: Path, job: Job) -> str:
    """Returns the name of the card that it can use, or nothing. Unless the wheel works, what was there stays."""
    pattern = (
        re.escape(wanted_wheel()).replace(r"\+cu\*", r"((\+|%2B)\w+)?").replace(r"\*", ".*").removesuffix(r"\.whl")
    )
    if not re.fullmatch(pattern + r"( \(\d+\))?\.whl", wheel.name):
        raise Refusal(
            _("{name} does not fit this installation. It needs {wanted}", name=wheel.name, wanted=wanted_wheel())
        )
    folder = user_folder("gpu") / uuid.uuid4().hex[:8]
    try:
        unpack(wheel, folder, _MAX_UNPACKED_MB, job.part(0, 0.9))
        card = _probe(folder, job)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    _use(folder.name)
    return card


def remove_gpu_support() -> None:
    _use("")


def _use(name: str) -> None:
    save_preference(GPU_PREFERENCE, name)
    for old in user_folder("gpu").iterdir():
        # Windows cannot delete a library that is loaded. What is left now goes next time.
        if old != gpu_folder() and str(old) not in sys.path:
            shutil.rmtree(old, ignore_errors=True)


def _probe(folder: Path, job: Job) -> str:
    command = [sys.executable, "-I", "-X", "utf8", "-c", _PROBE, str(folder)]
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        creationflags=no_console,
    ) as child:
        try:
            for _half_second in range(2 * _PROBE_LIMIT_S):
                job.report(0.95, _("Trying it out"))
                with suppress(subprocess.TimeoutExpired):
                    card, errors = child.communicate(timeout=0.5)
                    if child.returncode:
                        raise Refusal(
                            _(
                                "That wheel does not work here, so nothing was changed: {cause}",
                                cause=(errors.strip() or str(child.returncode)).splitlines()[-1],
                            )
                        )
                    return card.strip()
            raise Refusal(_("it gave no answer within {seconds:g} seconds", seconds=_PROBE_LIMIT_S))
        finally:
            child.kill()
