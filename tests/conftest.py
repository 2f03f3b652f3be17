import os

import pytest
from hypothesis import HealthCheck, settings

import modeldiff_nb as md

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example():
    return md.datasets.make_example()


@pytest.fixture(scope="session")
def report(example):
    return md.compare_predictions(*example, segments={"Pro": [("plan", "==", "pro")]})


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where every tool is meant to be present, a skipped test is a failure."""
    result = yield
    if result.skipped and os.environ.get("MODELDIFF_NO_SKIPS"):
        result.outcome, result.longrepr = "failed", f"Skipped: {result.longrepr}"
    return result
