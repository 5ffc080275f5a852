"""The study on paper."""

from functools import partial

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.study.results import Study
from cropyield_desktop.ui.charts.study import study_figure
from cropyield_desktop.ui.documents.document import Document

_PAGE_BEFORE = ("preprocessing", "predictions", "missing_weather")


def study_document(study: Study, *, simulated: bool) -> Document:
    document = Document(_("Yield from weather by phase: {crop}", **study.facts), simulated=simulated)
    document.paragraph(study.summary())
    for place, (name, title) in enumerate(study.titles().items()):
        table = study.tables[name]
        document.heading(title, new_page=place > 0 and name in _PAGE_BEFORE)
        if name not in ("attention", "missing_weather", "predictions"):
            document.table(table)
        if name not in ("phases_vs_season", "cases"):
            with document.picture(partial(study_figure, name, table), 215):
                pass
    return document
