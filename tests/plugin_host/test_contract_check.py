import pytest

from cropyield_desktop.plugin_host.contract_check import check_model
from cropyield_desktop.plugin_host.discovery import built_in_models
from cropyield_desktop.runtime.jobs import UNWATCHED


@pytest.mark.parametrize("name", ["auto", "average", "cnn"])
def test_built_in_models_keep_the_contract(name):
    assert check_model(built_in_models()[name], UNWATCHED) is None
