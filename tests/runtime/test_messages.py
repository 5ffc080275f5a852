import ast
import string
from pathlib import Path

import pytest

import cropyield_desktop
from cropyield_desktop.importing.answers import Answers, Permissions
from cropyield_desktop.importing.importer import preview
from cropyield_desktop.plugin_host.discovery import built_in_models
from cropyield_desktop.records.units import choose_units
from cropyield_desktop.reports.templates import write_templates
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.runtime.messages import LANGUAGES, catalogue, choose_language
from tests.helpers import cropyield

TREES = [ast.parse(path.read_text("utf-8")) for path in sorted(Path(cropyield_desktop.__file__).parent.rglob("*.py"))]
CALLS = [node for tree in TREES for node in ast.walk(tree) if isinstance(node, ast.Call)]
SHOWING = {
    "text",
    "button",
    "card",
    "setText",
    "setToolTip",
    "addAction",
    "addTab",
    "Refusal",
    "note",
    "heading",
    "paragraph",
}


def called(call):
    return getattr(call.func, "id", getattr(call.func, "attr", ""))


def messages():
    texts = [call.args[0].value for call in CALLS if called(call) == "_"]
    return list(dict.fromkeys(texts + [model.summary for model in built_in_models().values()]))


def test_the_catalogue_has_every_message_and_no_other():
    assert set(messages()) == set(catalogue("zh_TW"))


def test_translations_keep_their_places():
    def places(text):
        return {(name, spec) for _text, name, spec, _conversion in string.Formatter().parse(text) if name}

    assert [text for text, chinese in catalogue("zh_TW").items() if places(text) != places(chinese)] == []


def test_no_words_reach_the_user_past_the_catalogue():
    shown = [argument for call in CALLS if called(call) in SHOWING for argument in call.args[:1]]
    assert [each.value for each in shown if isinstance(each, ast.Constant) and each.value] == []


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_blank_templates_are_understood_in_full(tmp_path, code):
    choose_language(code)
    choose_units("分", "台斤")
    plan, _stored = preview(None, write_templates(tmp_path), lambda *_: Answers(), Permissions(), UNWATCHED)
    assert {each.header.kind for each in plan.readings} == {
        "ledger",
        "diary",
        "plots",
        "weather",
        "contracts",
        "yields",
        "monthly_weather",
    }
    assert [each.problem for each in plan.readings if each.problem] == plan.notes == []


def test_the_command_line_speaks_chinese_but_keeps_its_columns(demo, monkeypatch):
    monkeypatch.setenv("CROPYIELD_LANGUAGE", "zh_TW")
    done = cropyield("forecast", demo.path, "--as-of", "2025-10-25", "--model", "average")
    assert "模擬" in done.stderr
    assert done.stdout.startswith("cycle,plot,crop,yield_kg_ha")
    assert "往年" in done.stdout
