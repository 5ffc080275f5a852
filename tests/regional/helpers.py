from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.regional.regions import Regions
from cropyield_desktop.samples.yearly_series import SeriesFilters
from cropyield_desktop.store.model_settings import CropSettings
from cropyield_desktop.training.choice import ModelChoice
from tests.helpers import TODAY


def regional_model(name="auto", **settings):
    return ModelChoice(find_model(name, "regions"), settings={"": CropSettings(settings, TODAY, TODAY)})


def regions_of(workspace):
    return Regions.of(workspace, workspace.records(), TODAY, SeriesFilters())
