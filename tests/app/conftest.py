import pytest

from cropyield_desktop import open_workspace


@pytest.fixture
def ours(demo, fixed_day):
    """The Python API of the demo, on a day that is TODAY."""
    return open_workspace(demo.path)
