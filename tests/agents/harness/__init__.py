"""What the tests of every agent share, and one driver for each agent."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.scenarios", f"{__name__}.command_hooks", f"{__name__}.coding")
