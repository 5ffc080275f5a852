import subprocess
import sys

LIST_MODELS = """
import sys
from cropyield_desktop.plugin_host.discovery import built_in_models

print(len(built_in_models()), *(name for name in ("torch", "xgboost", "scipy.linalg") if name in sys.modules))
"""


def test_listing_the_built_in_models_loads_no_slow_library():
    done = subprocess.run([sys.executable, "-c", LIST_MODELS], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["9"]
