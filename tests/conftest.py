"""Fixtures for all tests, and the rule that a test which needs an outside tool says so."""

import pytest

from tests import tools


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    tools.is_marked_outside = item.get_closest_marker("outside") is not None
