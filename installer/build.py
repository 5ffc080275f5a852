"""Build dist/CropYieldDesktop-setup.exe from the pinned versions, on Linux or Windows.

Needs micromamba and NSIS (makensis) on PATH, and the network.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "build" / "windows"
STAGE, TOOLS = WORK / "stage", WORK / "tools"
RUNTIME = STAGE / "rt"
SITE = RUNTIME / "Lib" / "site-packages"
SETUP = ROOT / "dist" / "CropYieldDesktop-setup.exe"
PYTHON = "3.11"
BUILD_TOOLS = ("uv==0.14.0", "distlib==0.4.0")
MAX_SETUP_MB = 300
# Nothing that a plugin could import: headers, test suites, debug symbols, and Qt's QML and design tools.
UNUSED_IN_RUNTIME = ("bin", "include", "libs", "Tools", "Scripts", "conda-meta", "Library/include", "Lib/test")
UNUSED_IN_SITE = (
    "bin", "torch/include", "torch/share", "torch/bin/protoc.exe", "pandas/tests", "numpy/**/tests", "scipy/**/tests",
    "sklearn/**/tests", "sympy/**/tests", "networkx/**/tests", "pyqtgraph/examples", "PySide6/qml", "PySide6/*.exe",
    "PySide6/Qt6Quick*", "PySide6/Qt6Qml*", "PySide6/Qt6Designer*", "PySide6/Qt6Labs*", "PySide6/include",
    "PySide6/metatypes", "PySide6/typesystems", "PySide6/opengl32sw.dll", "**/*.pdb", "**/*.lib",
    # Qt's older copies would load ahead of the runtime's.
    "PySide6/msvcp140*.dll", "PySide6/vcruntime140*.dll", "shiboken6/msvcp140*.dll", "shiboken6/vcruntime140*.dll",
)  # fmt: skip


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, cwd=ROOT)


def program(name: str) -> str:
    usual_places = os.pathsep.join([os.environ["PATH"], os.path.expandvars(r"%ProgramFiles(x86)%\NSIS")])
    return shutil.which(name, path=usual_places) or sys.exit(f"{name} is needed. See docs/windows.md.")


def tool(name: str) -> Path:
    return TOOLS / ("Scripts" if os.name == "nt" else "bin") / name


def delete(folder: Path, patterns: tuple[str, ...]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def conda_python(prefix: Path, *options: str) -> None:
    run(
        program("micromamba"),
        "create",
        "-qy",
        "-p",
        prefix,
        *options,
        "--override-channels",
        "-c",
        "conda-forge",
        "--always-copy",
        f"python={PYTHON}",
    )


def stage_runtime() -> None:
    """A real CPython with the C++ runtime, and the licence of each part of it."""
    conda_python(RUNTIME, "--platform", "win-64")
    for record in (RUNTIME / "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        texts = Path(package["extracted_package_dir"], "info", "licenses")
        if texts.is_dir():
            shutil.copytree(texts, STAGE / "licences" / f"{package['name']}-{package['version']}")
    if os.name != "nt":
        # Made beside Lib, and on Windows the two would be one.
        delete(RUNTIME, ("lib",))
    delete(RUNTIME, (*UNUSED_IN_RUNTIME, "**/*.pdb", "**/*.lib"))


def stage_packages() -> None:
    # By way of a source archive, so that nothing left over from an earlier build gets in.
    run(tool("uv"), "build", "--quiet", "--python", tool("python"), "--out-dir", WORK / "wheel", ROOT)
    (wheel,) = (WORK / "wheel").glob("*.whl")
    for_windows = ["--python-version", PYTHON, "--python-platform", "x86_64-pc-windows-msvc", "--only-binary", ":all:"]
    run(
        tool("uv"),
        "pip",
        "install",
        "--quiet",
        "--python",
        tool("python"),
        "--target",
        SITE,
        "--link-mode",
        "copy",
        "--constraint",
        "installer/constraints.txt",
        *for_windows,
        wheel,
    )
    delete(SITE, (*UNUSED_IN_SITE, "cropyield_desktop-*/direct_url.json"))
    for about in SITE.glob("*.dist-info"):
        texts = [
            path
            for path in about.rglob("*")
            if path.is_file()
            and any(
                word in path.as_posix().upper().rpartition("DIST-INFO")[2]
                for word in ("LICEN", "COPYING", "NOTICE", "METADATA")
            )
        ]
        # Flat, because the nested names of some would pass Windows' limit on the length of a path.
        notice = "\n\n".join(
            f"===== {path.relative_to(about).as_posix()}\n{path.read_text('utf-8', 'replace')}"
            for path in sorted(texts)
        )
        (STAGE / "licences" / f"{about.name.removesuffix('.dist-info')}.txt").write_text(notice, "utf-8")
        delete(about, ("licenses",))
    shutil.copytree(HERE / "licences", STAGE / "licences", dirs_exist_ok=True)


def compile_ahead() -> None:
    python: object = sys.executable
    if "{}.{}".format(*sys.version_info) != PYTHON:
        conda_python(WORK / "host")
        python = WORK / "host" / ("python.exe" if os.name == "nt" else "bin/python")
    # Unchecked, since installing changes every file's time. A few of torch's files are for newer Pythons and fail.
    options = ["-qq", "-f", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", str(STAGE)]
    subprocess.run([str(python), "-W", "ignore", "-m", "compileall", *options, str(RUNTIME / "Lib")], check=False)
    if not any((SITE / "cropyield_desktop" / "__pycache__").glob("plugin.*.pyc")):
        sys.exit("The bytecode was not compiled.")


def stage_launcher() -> None:
    """cropyield.exe: distlib's stub, the path of the Python beside it, and a zipped script."""
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", "from cropyield_desktop.cli.main import main\nmain()\n")
    stub = next(TOOLS.rglob("site-packages/distlib/t64.exe")).read_bytes()
    (STAGE / "cropyield.exe").write_bytes(stub + b"#!<launcher_dir>\\rt\\python.exe -I\n" + script.getvalue())
    for name in ("icon.ico", "user_path.py"):
        shutil.copy(HERE / name, RUNTIME)
    shutil.copytree(
        ROOT / "plugins" / "examples", STAGE / "plugin examples", ignore=shutil.ignore_patterns("__pycache__")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="compress quickly, for tests: the file is too large to ship"
    )
    quick, makensis = parser.parse_args().quick, program("makensis")
    shutil.rmtree(WORK, ignore_errors=True)
    venv.create(TOOLS, with_pip=True, symlinks=os.name != "nt")
    run(tool("python"), "-m", "pip", "install", "--quiet", *BUILD_TOOLS)
    for step in (stage_runtime, stage_packages, compile_ahead, stage_launcher):
        print(step.__name__.replace("_", " "), flush=True)
        step()
    SETUP.parent.mkdir(exist_ok=True)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    values = {"STAGE": STAGE, "SETUP": SETUP, "VERSION": version, "COMPRESSOR": "zlib" if quick else "/SOLID lzma"}
    run(
        makensis,
        "-V2",
        "-INPUTCHARSET",
        "UTF8",
        *(f"-D{name}={value}" for name, value in values.items()),
        HERE / "setup.nsi",
    )
    size_mb = SETUP.stat().st_size / 1e6
    print(f"{SETUP}: {size_mb:.0f} MB")
    if size_mb > MAX_SETUP_MB and not quick:
        sys.exit(f"That is over the limit of {MAX_SETUP_MB} MB.")


if __name__ == "__main__":
    main()
