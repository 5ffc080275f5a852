"""Small look-alikes of each source's files. All values are invented."""

import time

import pandas as pd
import pytest
import xlsxwriter

from cropyield_desktop.app.importing import import_files
from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading import sources
from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.health import suspect_table
from tests.helpers import TODAY, load, write_files
from tests.importing.sheets import day_of, hourly, reading_of, readings_of, rows_of


def temperatures(mean, low=None, high=None):
    return {"temperature_c": mean, "temperature_min_c": low or mean, "temperature_max_c": high or mean}


def davis_time(time):
    return f"{time.hour % 12 or 12:2}:00{time:%p}"[:-1].lower()


def rain_at_last_midnight(time):
    return 3.0 if time == pd.Timestamp("2024-05-15") else 0.0


POWER = "-BEGIN HEADER-\nNASA/POWER\nPRECTOTCORR  Rain ({})\nALLSKY_SFC_SW_DWN  Light ({})\n-END HEADER-\nYEAR,MO,DY,HR,PRECTOTCORR,ALLSKY_SFC_SW_DWN\n"
CWA_DAY = "觀測時間(hour),風速(m/s),降水量(mm),全天空日射量(MJ/㎡)\n" + "\n".join(
    f"{hour},{-9.5 if hour == 3 else 2},{ {10: '&', 11: '&', 12: 30}.get(hour, 0) },{-9.7 if hour == 12 else 1}"
    for hour in range(1, 25)
)
# By file name: its text, and 14 May 2024 in stored units.
FILES = {
    "davis.txt": (
        "                  Temp     Hi    Low   Out  Wind\n  Date    Time     Out   Temp   Temp   Hum Speed   Bar    Rain\n" + "-" * 62 + "\n"
        + hourly(lambda t: f"{t:%d/%m/%y} {davis_time(t)}   20.0   21.0   19.0    {'  ' if t.hour == 5 else 80}   3.2  1010.0  {rain_at_last_midnight(t):.2f}"),
        temperatures(20, 19, 21) | {"humidity_pct": 80, "sea_level_pressure_hpa": 1010, "rainfall_mm": 3},
    ),
    "weatherlink.csv": (
        '"My station"\n\n"Date & Time","Inside Temp - °C","Temp - °F","High Temp - °F","Avg Wind Speed - km/h","Rain - in","Rain Rate - in/h"\n'
        + hourly(lambda t: f"{t.month}/{t.day}/24 {t:%I:%M %p},30,68,77,36,0.01,2"),
        temperatures(20, high=25) | {"wind_speed_m_s": 10, "rainfall_mm": 6.096},
    ),
    "hoboware.csv": (
        '"Plot Title: 1"\n"#","Date Time, GMT+08:00","Temp, °F (LGR S/N: 1)","DewPt, °F (LGR S/N: 1)","Solar Radiation, W/m² (LGR S/N: 1)"\n'
        + hourly(lambda t: f"1,{t:%m/%d/%y %I:%M:%S %p},68,50,{500 if 8 < t.hour < 19 else -1}"),
        temperatures(20) | {"radiation_mj_m2": 18},
    ),
    "hoboconnect.csv": (
        "#,Date-Time (CST),Ch: 1 - Temperature   (°C),Ch: 2 - RH   (%)\n" + hourly(lambda t: f"1,{t:%m/%d/%Y %H:%M:%S},{-888.88 if t.hour == 4 else 20},80"),
        temperatures(20) | {"humidity_pct": 80},
    ),
    "hourly.dat": (
        '"TOA5","North","CR1000"\n"TIMESTAMP","RECORD","PTemp_C","AirTC_Avg","Rain_mm_Tot"\n"TS","RN","Deg C","Deg C","mm"\n"","","Smp","Avg","Tot"\n'
        + hourly(lambda t: f'"{t}",1,35,{"NAN" if t.hour == 2 else 20},{rain_at_last_midnight(t)}'),
        temperatures(20) | {"rainfall_mm": 3},
    ),
    "daily.dat": (
        'TOA5,North\nTIMESTAMP,RECORD,AirTC_Max,SlrkW_Avg,WS_ms_S_WVT\nTS,RN,Deg C,kW/m^2,meters/second\n,,Max,Avg,WVc\n2024-05-15 00:00:00,1,25,0.25,2',
        {"temperature_max_c": 25, "radiation_mj_m2": 21.6, "wind_speed_m_s": 2},
    ),
    "knmi.txt": (
        "# BRON: KNMI\n# STN,YYYYMMDD,   FG,   TN,    Q,   RH,   PG,   UG\n#\n  999,20240514,   31,  -95, 1500,   -1, 9999,   80",
        {"wind_speed_m_s": 3.1, "temperature_min_c": -9.5, "radiation_mj_m2": 15, "rainfall_mm": 0, "sea_level_pressure_hpa": 999.9, "humidity_pct": 80},
    ),
    "jma.csv": (
        "ダウンロードした時刻：2024/06/01\n\n,例,例,例,例,例\n年月日,平均気温(℃),平均気温(℃),降水量の合計(mm),降水量の合計(mm),降水量の合計(mm)\n,,,,,\n,,品質情報,,現象なし情報,品質情報\n2024/5/14,20.5,8,3.0,0,8",
        {"temperature_c": 20.5, "rainfall_mm": 3},
    ),
    "gsod.csv": (
        'STATION,DATE,TEMP,SLP,STP,WDSP,MAX,MIN,PRCP\n1,2024-05-14,"  68.0",1012.5,008.2,999.9,77.0,9999.9,99.99',
        {"temperature_c": 20, "sea_level_pressure_hpa": 1012.5, "temperature_max_c": 25},
    ),
    "CRND0103-2024-XX.txt": (
        "04130 20240514  2.622 -113.77   48.74    26.0    15.0    20.5    20.1 -9999.0    21.30 C    30.0    10.0    20.0    90.0    40.0    65.0",
        temperatures(20.1, 15, 26) | {"radiation_mj_m2": 21.3, "humidity_pct": 65},
    ),
    "apsim.met": (
        "[weather.met.weather]\nlatitude = 23.7 (DECIMAL DEGREES)\nyear day radn maxt mint rain\n() () (MJ/m^2) (oC) (oC) (mm)\n2024 134 9.5 7.5 8.5 20\n2024 135 14.5 27.5 18.5 2",
        {"radiation_mj_m2": 14.5, "temperature_max_c": 27.5, "temperature_min_c": 18.5, "rainfall_mm": 2},
    ),
    "shifted.WTH": ("@DATE    SRAD  TMAX  WIND  RAIN\n24135   4.5  22.0       135.0", {"radiation_mj_m2": 4.5, "temperature_max_c": 22, "rainfall_mm": 135}),
    "touching.WTH": ("@DATE  SRAD  TMAX  RAIN\n24135   4.5  22.01035.0", {"radiation_mj_m2": 4.5, "temperature_max_c": 22, "rainfall_mm": 1035}),
    "per_day.csv": (POWER.format("mm/day", "MJ/hr") + hourly(lambda t: f"2024,5,{t.day},{t.hour},12,0.5"), {"rainfall_mm": 12, "radiation_mj_m2": 12}),
    "per_hour.csv": (POWER.format("mm/hour", "Wh/m^2") + hourly(lambda t: f"2024,5,{t.day},{t.hour},0.5,100"), {"rainfall_mm": 12, "radiation_mj_m2": 8.64}),
    "C0K401-2024-05-14.csv": (CWA_DAY, {"wind_speed_m_s": 2, "rainfall_mm": 30}),
    "not_meteostat.csv": ("date,prcp,wspd\n2024-05-14,0.5,5.4", {"rainfall_mm": 0.5, "wind_speed_m_s": 5.4}),
    "stacked.csv": ("Date,Temperature (°F),,Rain\n,Max,Min,(mm)\n2024-05-14,77,59,3", {"temperature_max_c": 25, "temperature_min_c": 15, "rainfall_mm": 3}),
    "in_cells.csv": ("Date,Temp,Humidity\n2024-05-14,68 °F,80%", {"temperature_c": 20, "humidity_pct": 80}),
    "packed_time.csv": ("Year,DOY,Time,Rain (mm)\n" + hourly(lambda t: f"2024,{t.day_of_year},{t.hour}00,1"), {"rainfall_mm": 24}),
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_each_source_gives_its_day_in_stored_units(tmp_path, name):
    text, expected = FILES[name]
    assert day_of(reading_of(tmp_path, text, name, station="S")) == pytest.approx(expected)


def test_a_zentra_workbook_gives_its_processed_readings_alone(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "z.xlsx") as book:
        for tab, values in (("Processed Data Config 1", [20, 0.8]), ("Raw Data Config 1", [7000, 1500])):
            rows = [
                ["z6-001", "Port 1", "Port 1"],
                ["Records: 73"],
                ["Timestamps", " °C Air Temperature", " RH Relative Humidity"],
            ]
            sheet = book.add_worksheet(tab)
            for number, row in enumerate(rows + [[stamp, *values] for stamp in hourly(str).splitlines()]):
                sheet.write_row(number, 0, row)
    processed, raw = readings_of(tmp_path / "z.xlsx")
    assert day_of(processed) == temperatures(20) | {"humidity_pct": 80}
    assert (rows_of(processed)[0]["station"], raw.tables, raw.problem) == ("z6-001", {}, None)


def test_a_further_logger_needs_only_a_declaration(tmp_path, monkeypatch):
    declared = sources.Source(
        signs=[sources.Signs(headings=["stamp", "tq"])],
        columns={"stamp": "date", "tq": "temperature (0.1 °C)"},
        missing={"temperature": [555]},
    )
    monkeypatch.setattr(sources, "_sources", lambda: [declared])
    reading = reading_of(tmp_path, "STAMP,TQ\n2024-05-14,205\n2024-05-15,555", station="S")
    assert (day_of(reading), day_of(reading, "2024-05-15")) == ({"temperature_c": 20.5}, {})


@pytest.mark.parametrize(
    ("text", "asked", "answers", "expected"),
    [
        ("STATION,DATE,TMAX\nUSC00000001,2024-05-14,41", "units", {"units": "us"}, {"temperature_max_c": 5}),
        ("Date,Temp (°F),Rain\n2024-05-14,68,2", "units", {"units": "us"}, {"temperature_c": 20, "rainfall_mm": 50.8}),
        ("Date,Temp,Rain\n2024-05-14,68,2", "units", {"units": "us"}, {"temperature_c": 20, "rainfall_mm": 50.8}),
        ("Date,Rain\n2024-05-14,0.05", "units", {"units": "us"}, {"rainfall_mm": 1.27}),
        ("Date,SLP\n2024-05-14,760", "columns", {"columns": {"2": "slp (mmHg)"}}, {"sea_level_pressure_hpa": 1013.2472}),
        (
            "Time,Rain (mm)\n" + hourly(lambda t: f"{t},{min(t.hour, 6)}"),
            "columns",
            {"columns": {"2": "rain (mm, running total)"}},
            {"rainfall_mm": 6},
        ),
        ("Time,Rain (mm)\n" + hourly(lambda t: f"{t:%Y-%m-%dT%H:%M}Z,{10 * (t == pd.Timestamp('2024-05-13 20:00'))}"), "utc_offset", {"utc_offset": "+8"}, {"rainfall_mm": 10}),
    ],
)  # fmt: skip
def test_what_is_neither_stated_nor_borne_out_is_asked(tmp_path, monkeypatch, text, asked, answers, expected):
    monkeypatch.setattr(time, "timezone", 0)
    assert reading_of(tmp_path, text, station="S").problem.answer == asked
    assert day_of(reading_of(tmp_path, text, station="S", **answers)) == pytest.approx(expected)


def test_utc_becomes_the_time_of_the_files_place_or_else_of_this_computer(tmp_path, monkeypatch):
    hours = hourly(lambda t: f"{t:%Y-%m-%dT%H:%M},{50 * (t == pd.Timestamp('2024-05-13 20:00'))}")
    monkeypatch.setattr(time, "timezone", 5 * 3600)
    place = "latitude,longitude,elevation,utc_offset_seconds,timezone\n23.7,120.4,30,0,GMT\n\n"
    assert day_of(reading_of(tmp_path, f"{place}time,precipitation (mm)\n{hours}")) == {"rainfall_mm": 50}
    assert day_of(reading_of(tmp_path, f"Time (UTC),Rain (mm)\n{hours}", station="S"), "2024-05-13") == {
        "rainfall_mm": 50
    }


def test_rain_that_is_counted_later_is_spread_over_its_days(tmp_path):
    reading = reading_of(tmp_path, "ObsTime,Precp\n1,&\n2,-999.6\n3,90\n4,&\n5,X\n6,&", "C0K400-2024-03.csv")
    assert [row.get("rainfall_mm") for row in rows_of(reading)] == [30, 30, 30, None, None, 0]


def test_a_logger_whose_interval_changes_keeps_its_totals(tmp_path):
    stamps = [
        *pd.date_range("2024-05-10", "2024-05-14", freq="10min", inclusive="left"),
        *pd.date_range("2024-05-14", periods=48, freq="h"),
    ]
    reading = reading_of(
        tmp_path, "Time,Radiation (W/m²)\n" + "\n".join(f"{stamp},100" for stamp in stamps), station="S"
    )
    assert day_of(reading, "2024-05-11") == day_of(reading, "2024-05-15") == {"radiation_mj_m2": 8.64}


def test_a_code_is_no_place(tmp_path):
    text = "@ INSI      LAT     LONG\n  NOLL    -99.0    -99.0\n@DATE  RAIN\n24135   1.0"
    assert list(reading_of(tmp_path, text, "NOLL2401.WTH").tables) == ["weather"]


def test_stations_side_by_side_stay_apart(tmp_path):
    (tmp_path / "jma.csv").write_bytes(
        "ダウンロードした時刻：2024\n\n,東京,大阪\n年月日,平均気温(℃),平均気温(℃)\n2024/5/14,20.5,22".encode("cp932")
    )
    days = [rows_of(reading)[0] for reading in readings_of(tmp_path / "jma.csv", station="S")]
    assert [(day["station"], day["temperature_c"]) for day in days] == [("東京", 20.5), ("大阪", 22)]


def test_a_stations_own_daily_figures_outrank_its_readings_and_the_import_says_so(empty):
    hours = "time,temperature_2m (°C),precipitation (mm)\n" + hourly(lambda t: f"{t},20,1", 25)
    done = load(empty, Answers(station="S"), both=f"time,precipitation_sum (mm)\n2024-05-13,55\n\n{hours}")
    assert empty.records().weather[["temperature_c", "rainfall_mm"]].to_numpy().tolist() == [[20, 55]]
    assert "both.csv [from row 1] was followed: Weather: S · 2024-05-13" in "".join(done.notes)


def test_flagged_and_impossible_values_are_named_and_suspect(empty, tmp_path):
    text = 'STATION,DATE,PRCP,PRCP_ATTRIBUTES,TMAX\nUSC00000001,2024-03-01,3500,",O,S",250\nUSC00000001,2024-03-02,0,"P,,S",880'
    text += "".join(f'\nUSC00000001,2024-03-0{day},0,",,S",25{day}' for day in range(3, 8))
    notes = import_files(empty.path, write_files(tmp_path, ghcn=text), Answers(units="tenths")).notes
    assert notes[-2:] == [
        "USC00000001, 2024-03-01: Rain (mm) 350 (Flagged by its source)",
        "USC00000001, 2024-03-02: Highest temperature (°C) 88 (Impossible)",
    ]
    suspects = suspect_table(known_on(empty.records(), TODAY))
    assert suspects[["value", "reason"]].to_numpy().tolist() == [[350, "flagged"], [88, "impossible"]]
