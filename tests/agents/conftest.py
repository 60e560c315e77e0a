import os
import uuid
from contextlib import closing

import pytest
from harness.home import Home
from harness.server import OTHER_SITE, SITE, Site


def pytest_configure(config):
    if "AGENT_CACHE" not in os.environ:
        raise pytest.UsageError("start these tests with tests/agents/run, which installs and isolates the agents")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture
def site():
    with closing(Site(SITE)) as site:
        yield site


@pytest.fixture
def other_site():
    """A second host, since naming a host vouches for the links to it that were read."""
    with closing(Site(OTHER_SITE)) as site:
        yield site


@pytest.fixture
def mark(agent):
    """A file in the workspace, which exists only if a tool has really run."""
    return agent.home.workspace / f"mark-{uuid.uuid4().hex[:8]}.txt"
