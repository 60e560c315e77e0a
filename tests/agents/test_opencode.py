"""hookgate inside the real OpenCode, in both of its versions."""

from contextlib import closing

import pytest
from harness.coding import Scenarios
from harness.opencode import OpenCode1, OpenCode2


@pytest.fixture(params=[OpenCode1, OpenCode2], ids=["v1", "v2"])
def agent(home, request):
    with closing(request.param(home)) as agent:
        agent.install()
        yield agent


class TestOpenCode(Scenarios):
    pass
