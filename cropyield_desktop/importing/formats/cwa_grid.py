"""The two weather layouts that are no table of days, each turned into one."""

import re
from dataclasses import replace

import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import fold, meaning_of
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import Refusal, _


def unfolded_grid(sheet: Sheet, answers: Answers) -> Sheet:
    """CWA's single-item report has days down and months across, a block for each year. Other sheets pass unchanged."""
    cells = sheet.cells
    if cells.shape[1] < 13 or len(cells) > 5000:
        return sheet
    months = cells.iloc[:, 1:13].map(lambda text: fold(text).removesuffix("月").lstrip("0"))
    tops = cells.index[(months == [str(month) for month in range(1, 13)]).all(axis="columns")]
    if tops.empty:
        return sheet
    titles = [" ".join(cells.loc[max(1, top - 3) : top, 0]) for top in tops]
    words = [answers.columns.get("value", ""), *re.split(r"[-_\s,:：]", f"{sheet.path.stem} {titles[0]}")]
    item = next((word for word in words if (meaning := meaning_of(word)) and meaning.name in WEATHER_VARIABLES), None)
    if re.search(r"-(month|hour)\b", sheet.path.stem):
        raise Refusal(_("It is not a daily report. Download the one whose name ends in -day."))
    if item is None:
        raise Question(
            _("Neither its rows nor its name say which variable it holds."), "columns", "'value=rainfall (mm)'"
        )
    rows = [(0, "date", item)]
    for top, end, title in zip(tops, [*tops[1:], len(cells) + 1], titles, strict=True):
        year = re.search(r"(?<![\dA-Z])((?:19|20)\d\d)(?![\dA-Z])", f"{title} {answers.month or ''} {sheet.path.stem}")
        if year is None:
            raise Question(_("Neither its rows nor its name say which year it is for."), "month", "YYYY")
        for number, day, *values in cells.loc[top + 1 : end - 1].iloc[:, :13].itertuples():
            for month, value in enumerate(values if re.fullmatch(r"\d\d?", day.strip()) else (), 1):
                if 1 <= int(day) <= pd.Period(f"{year[1]}-{month}").days_in_month:
                    rows.append((number, f"{year[1]}-{month:02}-{int(day):02}", value))
    return replace(
        sheet,
        cells=pd.DataFrame(rows, dtype=object)
        .set_index(0)
        .rename_axis(None)
        .set_axis([0, 1], axis="columns")
        .rename(index=int),
    )
