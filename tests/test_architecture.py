"""The rules of docs/architecture.md that import-linter cannot see."""

import ast
import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "cropyield_desktop"
SOURCES = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in sorted(PACKAGE.rglob("*.py"))}
NODES = [(name, node) for name, text in SOURCES.items() for node in ast.walk(ast.parse(text))]
FRONT_ENDS = ("ui/", "cli/")


def last_name(node):
    return getattr(node, "attr", getattr(node, "id", None))


def test_the_front_ends_only_hand_the_workspace_and_the_forecast_back_to_the_application_layer():
    reached = {
        (name, last_name(node.value), node.attr)
        for name, node in NODES
        if name.startswith(FRONT_ENDS) and isinstance(node, ast.Attribute)
    }
    assert ("ui/window.py", "workspace", "path") in reached
    assert [each for each in reached if each[1] == "workspace" and each[2] != "path"] == []
    assert [each for each in reached if each[2] in ("known", "outlook", "regions", "to_train")] == []


def test_records_are_changed_in_one_place():
    calls = [(name, node.func) for name, node in NODES if isinstance(node, ast.Call)]
    changing = {name for name, called in calls if last_name(called) == "change"}
    # The demo fills a new workspace with rows of its own making.
    assert changing == {"app/writing.py", "demo/cooperative.py"}


def test_only_the_clock_says_what_day_it_is():
    assert [name for name, text in SOURCES.items() if re.search(r"(Timestamp|date)\.today\b", text)] == ["app/clock.py"]


def test_only_the_command_line_names_its_flags():
    texts = [
        (name, node.value) for name, node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    flagged = {name for name, text in texts if re.search(r"(?<![\w`-])--[a-z]", text)}
    assert flagged
    assert [name for name in flagged if not name.startswith("cli/")] == []


def test_every_declaration_of_columns_is_checked_by_a_test():
    declared = {
        node.target.id
        for _name, node in NODES
        if isinstance(node, ast.AnnAssign)
        and last_name(node.annotation) == "Columns"
        and isinstance(node.target, ast.Name)
    }
    tested = set(re.findall(r"\w+_COLUMNS", "".join(path.read_text("utf-8") for path in ROOT.glob("tests/**/*.py"))))
    assert len(declared) > 20
    assert {name for name in declared - tested if not name.startswith("_")} == set()


def test_the_wheel_has_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    files = [
        file
        for top in ("cropyield_desktop", "docs", "plugins", "resources")
        for file in ROOT.glob(f"{top}/**/__init__.py")
    ]
    names = {".".join(file.parent.relative_to(ROOT).parts).removeprefix("cropyield_") for file in files}
    assert set(listed) == {f"cropyield_{name}" for name in names}


def test_every_source_file_that_the_manual_names_is_there():
    manual = "".join(path.read_text("utf-8") for path in ROOT.glob("docs/*.md"))
    named = set(re.findall(r"`((?:\w+/)+\w+\.py)`", manual))
    assert len(named) > 20
    assert [name for name in named if not (PACKAGE / name).exists() and not (ROOT / name).exists()] == []
