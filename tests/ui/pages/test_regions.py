import pandas as pd

from cropyield_desktop import open_workspace
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice, Recipe
from cropyield_desktop.ui.theme import BLUE, GREEN, ORANGE, PURPLE
from tests.helpers import as_printed, load, printed_table
from tests.ui.driving import pixels_of, press, settle, visit


def test_regions_are_forecast_and_scenarios_saved_and_compared(opened, demo, monkeypatch):
    # A few epochs draw the curves as well as twenty.
    few_epochs = {"lstm-autoencoder": {"epochs": 3}}
    monkeypatch.setattr(
        ModelChoice, "recipe", lambda self, crop="": Recipe(self.model, few_epochs.get(self.model.name, {}), self.seed)
    )
    page = visit(opened, "regions")
    assert min(pixels_of(page.history.chart, colour) for colour in (BLUE, ORANGE, GREEN)) > 100
    shown = page.history.table.frame_model.frame
    printed = printed_table("regional", "forecast", demo.path, "--year", 2025)
    pd.testing.assert_frame_equal(as_printed(open_workspace(demo.path).regional.forecast(year=2025)), printed)
    pd.testing.assert_frame_equal(
        as_printed(shown), as_printed(printed[printed["crop"] == page.crop.value][list(shown)])
    )
    page.tabs.setCurrentIndex(1)
    assert page.accuracy.made_by.text() == "Model: auto."
    page.model.value = "lstm-autoencoder"
    assert not page.accuracy.made_by.isVisible()
    assert page.accuracy.residuals.frame_model.frame.empty
    press(page, "Forecast")
    settle(opened)
    assert page.accuracy.made_by.text() == "Model: lstm-autoencoder."
    assert min(pixels_of(page.accuracy.curves["mae"], colour) for colour in (BLUE, ORANGE, GREEN, PURPLE)) > 100
    assert len(page.accuracy.residuals.frame_model.frame) == 6
    page.tabs.setCurrentIndex(2)
    page.model.value = "auto"
    for name in ("1", "3"):
        form = page.scenarios.new()
        form.fields["Name"].setText(name)
        form.fields["Warming (°C)"].setText(name)
        form.fields["Up to year"].setValue(2030)
        form.submit()
        settle(opened)
    assert min(pixels_of(page.scenarios.chart, colour) for colour in (BLUE, ORANGE)) > 200
    assert list(Workspace(opened.session.workspace.path).documents("scenarios")) == ["1", "3"]
    assert "records have changed" not in page.scenarios.about.text()
    load(demo, yields="region,crop,year,farm,yield_kg_ha\nPlain (simulated),soy,2024,new,3000")
    opened.session.refresh()
    assert not page.scenarios.isVisible()
    settle(opened)
    assert "Model: auto. The records have changed" in page.scenarios.about.text()
