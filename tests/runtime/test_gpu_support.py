import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import torch

from cropyield_desktop.runtime.gpu_support import add_gpu_support, remove_gpu_support, wanted_wheel
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.runtime.user_folder import TORCH_VERSION, gpu_folder, user_folder

NAME = wanted_wheel().replace("+cu*", "+cu130").replace("*linux*", "manylinux_2_28")
WHICH_TORCH = """
from cropyield_desktop.cli.main import cropyield
cropyield(["gpu"], standalone_mode=False)
import torch
print(torch.__file__)
"""


def wheel(path, code):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("torch/__init__.py", code)
    return path


def torch_in_use():
    return subprocess.check_output([sys.executable, "-c", WHICH_TORCH], text=True).splitlines()[-1]


def test_the_version_that_a_wheel_must_have_is_the_pinned_one():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    assert f"torch=={TORCH_VERSION}" in project["dependencies"]


@pytest.mark.skipif(torch.backends.cuda.is_built(), reason="a CUDA build is gigabytes to repack")
def test_the_cpu_wheel_is_added_used_kept_through_bad_wheels_and_removed(tmp_path):
    site = Path(torch.__file__).parents[1]
    with zipfile.ZipFile(tmp_path / NAME, "w") as archive:
        for file in (site / "torch").rglob("*"):
            if not {"include", "test", "__pycache__"} & set(file.relative_to(site).parts):
                archive.write(file, file.relative_to(site))
    assert add_gpu_support(tmp_path / NAME, UNWATCHED) == ""
    good = gpu_folder()
    (tmp_path / NAME).write_bytes(b"cut short")
    with pytest.raises(Refusal, match="cannot be unpacked"):
        add_gpu_support(tmp_path / NAME, UNWATCHED)
    for name, cause in ((NAME, "DLL load failed"), (NAME.replace(TORCH_VERSION, "2.1.0"), "does not fit")):
        with pytest.raises(Refusal, match=cause):
            add_gpu_support(wheel(tmp_path / name, "raise OSError('DLL load failed')"), UNWATCHED)
    assert list(user_folder("gpu").iterdir()) == [good]
    assert torch_in_use().startswith(str(good))
    remove_gpu_support()
    assert torch_in_use() == torch.__file__
    assert not good.exists()
