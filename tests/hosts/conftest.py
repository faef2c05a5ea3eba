"""Real OVOS hosts on loopback, each stack in an environment of its own with our wheel."""

from contextlib import ExitStack
from functools import cache

import pytest

from .assistant import Assistant
from .stacks import make_stack


def pytest_generate_tests(metafunc):
    if "stack" in metafunc.fixturenames:
        between = ["testing", "pypi"] if metafunc.config.getoption("--all-stacks") else []
        metafunc.parametrize("stack", ["stable", *between, "alpha"])
    if "core_stack" in metafunc.fixturenames:
        slower = ["stable-core", "skills"] if metafunc.config.getoption("--all-stacks") else []
        metafunc.parametrize("core_stack", [*slower, "testing-core", "alpha-core"], scope="module")


@pytest.fixture(scope="session")
def environment(tmp_path_factory, wheel):
    return cache(lambda stack: make_stack(stack, tmp_path_factory.mktemp(stack), wheel))


@pytest.fixture
def assistant(tmp_path, environment, model_dir):
    with ExitStack() as exits:
        yield lambda stack, listener=None, **config: Assistant(
            tmp_path, environment(stack), exits, listener or {}, **config
        )
