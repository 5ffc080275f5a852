"""Whether a GPU can be used, and whether it is worth it."""

import ctypes
import sys
from functools import cache

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.runtime.user_folder import gpu_folder


@cache
def gpu_problem() -> str | None:
    """Why no GPU can be used, or None if one can."""
    try:
        # Importing torch takes seconds, and most offices have no card to find.
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return _("No NVIDIA card with a working driver was found.")
    import torch

    if not torch.backends.cuda.is_built():
        return _("This installation has no GPU support.")
    if not torch.cuda.is_available():
        return _("No NVIDIA card with a working driver was found.")
    try:
        # is_available() is also true of cards that this build has no code for.
        (torch.ones(8, 8, device="cuda") @ torch.ones(8, 8, device="cuda")).sum().item()
    except RuntimeError as error:
        return _("The card cannot be used: {cause}", cause=str(error).splitlines()[0])
    return None


def device_summary() -> str:
    added = _("GPU support was added from a file.") if gpu_folder() else ""
    if problem := gpu_problem():
        return f"{_('Training on the CPU. {cause}', cause=problem)} {added}".strip()
    import torch

    return _(
        "The networks train on {card}, and the other models on the CPU where that is faster.",
        card=torch.cuda.get_device_name(),
    )
