import pytest

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.samples.known import known_on
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import TODAY


@pytest.fixture(scope="session")
def rows(demo_file):
    return CropHistory.of(known_on(Workspace(demo_file).records(), TODAY), "bok choy").rows
