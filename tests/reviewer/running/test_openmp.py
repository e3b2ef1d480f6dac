from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError


def test_on_macos_a_library_that_cannot_load_stops_commands_with_the_remedy(monkeypatch, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libxgboost.dylib").touch()
    package = SimpleNamespace(origin=tmp_path / "__init__.py")
    monkeypatch.setattr("reviewer.runtime.checks.find_spec", lambda name: package)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    with pytest.raises(SystemCheckError, match="brew install libomp"):
        call_command("check")
