import zipfile

import pytest
import xlsxwriter
import xlwt

from tests.importing.sheets import readings_of, rows_of

HEAD = ["plot", "crop", "sowing", "harvest", "area (ha)", "weight (kg)"]
ROW = ["A", "kale", "2024-03-01", "2024-04-05", 0.1]


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["crop", "pack-out (%)"])
        for row, (crop, value, shown) in enumerate([("kale", 0.85, "0.0%"), ("leek", 90, '0"%"')], 1):
            sheet.write(row, 0, crop)
            sheet.write(row, 1, value, book.add_format({"num_format": shown}))
        sheet.write_row(3, 0, ["okra"])
        sheet.write_formula(3, 1, "=1/0", None, "#DIV/0!")


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Crops")
    for row, (crop, value, shown) in enumerate(
        [("crop", "pack-out (%)", "@"), ("kale", 0.85, "0%"), ("leek", 90, "0")]
    ):
        sheet.write(row, 0, crop)
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=shown))
    sheet.write(3, 0, "okra")
    sheet.row(3).set_cell_error(1, "#DIV/0!")
    book.save(str(path))


def ods_text(words, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{words}</text:p></table:table-cell>'


def save_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    spaces += ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f'<office:body><office:spreadsheet><table:table table:name="Crops">{table}</table:table></office:spreadsheet></office:body>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")


def write_ods(path):
    def number(kind, value):
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    rows = [
        ods_text("crop") + ods_text("pack-out (%)"),
        ods_text("kale") + number("percentage", 0.85),
        ods_text("leek") + number("float", 90),
        ods_text("okra") + ods_text("#DIV/0!", 'office:string-value="" calcext:value-type="error"'),
    ]
    save_ods(path, rows)


def write_csv(path):
    path.write_text("crop,pack-out (%)\nkale,85%\nleek,90\nokra,#DIV/0!")


@pytest.mark.parametrize("write", [write_xlsx, write_xls, write_ods, write_csv])
def test_percent_cells_and_errors_are_read_as_they_are_shown(tmp_path, write):
    path = tmp_path / write.__name__.replace("_", ".")
    write(path)
    (reading,) = readings_of(path)
    assert list(reading.tables["crops"]["packout_pct"][:2]) == [85, 90]
    assert [(fault.origin, fault.value, fault.reason) for fault in reading.faults] == [
        (4, "#DIV/0!", "is an error in the spreadsheet")
    ]


def test_a_hidden_sheet_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "ledger.xlsx") as book:
        for weight in (3000, 1500):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, HEAD)
            sheet.write_row(1, 0, [*ROW, weight])
        sheet.hide()
    (reading,) = readings_of(tmp_path / "ledger.xlsx")
    assert rows_of(reading)[0]["quantity_kg"] == 3000


def test_a_formula_counts_by_its_value_and_is_faulty_without_one(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "ledger.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [*HEAD, "per bed"])
        for row, value in enumerate([3000, "", 0], 1):
            sheet.write_row(row, 0, ROW)
            sheet.write_formula(row, 5, "=E2*30000", None, value)
        sheet.write_formula(1, 6, "=1/0", None, "#DIV/0!")
    (reading,) = readings_of(tmp_path / "ledger.xlsx")
    assert reading.tables["ledger"]["quantity_kg"][0] == 3000
    assert [(fault.origin, "no value" in fault.reason) for fault in reading.faults] == [(3, True), (4, True)]
    assert "In per bed, these are not numbers and were left empty: #DIV/0!" in reading.notes


def test_a_name_merged_down_an_ods_sheet_counts_for_each_of_its_rows(tmp_path):
    rest = "".join(map(ods_text, ["kale", "2024-03-01", "2024-04-14", "30"]))
    rows = [
        "".join(map(ods_text, ["Plot", "Crop", "Sown", "Harvested", "Weight (kg)"])),
        ods_text("A", 'table:number-rows-spanned="2"') + rest,
        "<table:covered-table-cell/>" + rest.replace("kale", "leek"),
    ]
    save_ods(tmp_path / "ledger.ods", rows)
    (reading,) = readings_of(tmp_path / "ledger.ods")
    assert [(row["plot"], row["crop"]) for row in rows_of(reading)] == [("A", "kale"), ("A", "leek")]
