import pandas as pd
import pytest

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers, ImportBlocked
from tests.helpers import load

HOURS = "\n".join(
    f"2024-03-0{day},{hour},{hour},{'T' if hour < 24 else 2}"
    for day in (1, 2)
    for hour in range(1, 25 if day == 1 else 13)
)
GRID = (
    '"日/月",'
    + ",".join(map(str, range(1, 13)))
    + "\n01,"
    + ",".join(["--", "--", "2.0", *["--"] * 9])
    + "\n總和"
    + ",2" * 12
)
GHCN = 'STATION,NAME,DATE,PRCP,TMAX\nUS1,"A, B",2024-03-01,0.5,50'
FILES = {
    "467480-2024-03 (1).csv": ("觀測時間(day),氣溫(℃),降水量(mm),風向(360degree)\nObsTime,Temperature,Precp,WD\n01,-9.8,-9.8,V", {"temperature_c": -9.8, "rainfall_mm": 0}),
    "C0K400-hours.csv": (f"Date,ObsTime,Temperature,Precp\n{HOURS}", {"temperature_c": 12.5, "temperature_min_c": 1, "temperature_max_c": 24, "rainfall_mm": 2}),
    "42HA10-2024-Precipitation-day.csv": (GRID, {"rainfall_mm": 2}),
    "power.csv": ("-BEGIN HEADER-\nLocation: Latitude 1 Longitude 2\nPS   Pressure (kPa)\nALLSKY_SFC_SW_DWN  Light (kW-hr/m^2/day)\n-END HEADER-\nYEAR,DOY,PS,ALLSKY_SFC_SW_DWN,T2M\n2024,61,100.5,2,-999", {"pressure_hpa": 1005, "radiation_mj_m2": 7.2}),
    "meteo.csv": ("time,rain_sum (mm),precipitation_sum (inch),temperature_2m_mean (°F),wind_speed_10m_max (km/h)\n2024-03-01,1,1,50,9", {"rainfall_mm": 25.4, "temperature_c": 10}),
    "export.csv": ("date,tavg,prcp,wspd,pres,tsun\n2024-03-01 00:00:00,5,oops,36,1020,300", {"temperature_c": 5, "wind_speed_m_s": 10, "sea_level_pressure_hpa": 1020}),
    "ABCD2401.WTH": ("*WEATHER\n@DATE  SRAD  TMAX  WIND   PAR  RHUM\n24061  12.4N 23.0  86.4        93.0", {"radiation_mj_m2": 12.4, "temperature_max_c": 23, "wind_speed_m_s": 1, "humidity_pct": 93}),
    "X_giornalieri.csv": ("Data;Precipitazione dalle 9 alle 9 ( mm );Precipitazione dalle 0 alle 0 ( mm );\n01/03/2024;9,1;5,2;\n13/03/2024;;;", {"rainfall_mm": 5.2}),
    "table1.csv": ("Date,Rainfall,Wind Speed\n1 March 2024,2,210.8", {"rainfall_mm": 2}),
}  # fmt: skip


def values(workspace):
    weather = workspace.records().weather.set_index("date").drop(columns=["station", "known_on"]).dropna(how="all")
    assert list(weather.index) == [pd.Timestamp("2024-03-01")]
    return weather.iloc[0].dropna().to_dict()


@pytest.mark.parametrize("name", FILES)
def test_each_source_gives_its_day_in_stored_units(empty, tmp_path, name):
    (tmp_path / name).write_text(FILES[name][0], "utf-8")
    import_files(empty.path, [tmp_path / name], Answers(station="S"))
    assert values(empty) == pytest.approx(FILES[name][1])


@pytest.mark.parametrize(
    ("text", "words", "field", "answers", "expected"),
    [
        (GHCN, "three systems", "units", Answers(units="us"), {"rainfall_mm": 12.7, "temperature_max_c": 10}),
        (
            "\ufffd\ufffd,\ufffdX,\ufffd(mm)\nS,2024-03-01,4",
            "destroyed",
            "columns",
            Answers(columns={"1": "station", "2": "date", "3": "rain (mm)"}),
            {"rainfall_mm": 4},
        ),
        ("date,rainfall_mm\n2024-03-01,4", "no station", "station", Answers(station="S"), {"rainfall_mm": 4}),
        ("station,ObsTime,Precp\nS,1,4", "which month", "month", Answers(month="2024-03"), {"rainfall_mm": 4}),
    ],
)
def test_what_a_file_leaves_open_is_asked(empty, text, words, field, answers, expected):
    with pytest.raises(ImportBlocked, match=words) as blocked:
        load(empty, weather=text)
    assert [question.answer for _sheet, question in blocked.value.obstacles.unread_sheets] == [field]
    load(empty, answers, weather=text)
    assert values(empty) == pytest.approx(expected)
