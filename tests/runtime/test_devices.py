from cropyield_desktop.runtime import devices
from cropyield_desktop.runtime.messages import choose_language


def test_why_there_is_no_gpu_follows_a_change_of_language(monkeypatch):
    monkeypatch.setattr(devices, "_has_nvidia_driver", lambda: False)
    assert "working driver" in devices.device_summary()
    choose_language("zh_TW")
    assert "working driver" not in devices.device_summary()
