import random

import pytest

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading.text_files import read_text
from cropyield_desktop.runtime.messages import Refusal, choose_language
from tests.importing.sheets import day_of, reading_of, readings_of, rows_of


def test_small_big5_files_are_read_in_an_office_that_works_in_chinese(tmp_path):
    choose_language("zh_TW")
    draws = random.Random(0)
    for _file in range(100):
        rows = [
            f"{draws.choice(['網室', '溫室', 'A1', '裏田'])},{draws.choice(['莧菜', '蔥', '茼蒿', '萵苣'])},2024/3/1"
            for _row in range(draws.randint(1, 4))
        ]
        text = "\n".join(["plot,crop,sowing", *rows])
        (tmp_path / "a.csv").write_bytes(text.encode("cp950"))
        assert read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize(("encoding", "name"), [("cp950", "網室"), ("gbk", "温室"), ("cp1251", "Поле")])
def test_a_stated_encoding_is_simply_used(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(f"plot,station\n{name},S".encode(encoding))
    assert rows_of(readings_of(tmp_path / "a.csv", encoding=encoding)[0])[0]["plot"] == name
    assert readings_of(tmp_path / "a.csv", encoding="utf-8")[0].problem.answer == "encoding"
    with pytest.raises(Refusal, match="no encoding named rot13"):
        import_files(tmp_path / "a.db", [tmp_path / "a.csv"], Answers(encoding="rot13"))


@pytest.mark.parametrize("language", ["en", "zh_TW"])
def test_a_western_degree_sign_is_understood_in_either_office(tmp_path, language):
    choose_language(language)
    (tmp_path / "a.csv").write_bytes("date,Temp (°F)\n2024-05-14,41".encode("cp1252"))
    assert day_of(readings_of(tmp_path / "a.csv", station="S")[0]) == {"temperature_c": 5}


def test_delimiters_and_line_ends_between_quotes_are_text(tmp_path):
    for note in (",".join("x" * 600), "one\ntwo"):
        reading = reading_of(tmp_path, f'plot,note,area_ha\nA,"{note}",1')
        assert rows_of(reading) == [{"plot": "A", "note": note, "area_ha": 1}]


def test_a_short_row_among_columns_that_do_not_line_up_shifts_nothing(tmp_path):
    reading = reading_of(
        tmp_path, "date tmax tmin rain\n2024-05-13 9.5 5 12\n2024-05-14 27.5 3\n2024-05-15 27.5 18.5 0", station="S"
    )
    assert [fault.origin for fault in reading.faults] == [3]


@pytest.mark.parametrize("name", ["Seë Böbü-Tuçdörü", "Çañón", "Åkerö №2"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    text = f"Harvest date,Bed,Crop,Weight (kg)\n2024-04-15,B2,{name},30"
    (tmp_path / "log.csv").write_text(text, "utf-8")
    assert read_text(tmp_path / "log.csv") == text
