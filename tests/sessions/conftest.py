from functools import partial

import pytest

from tests.transcripts import Claude, OpenClaw


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


@pytest.fixture
def claude(logs, vault):
    return partial(Claude, logs, vault)


@pytest.fixture
def openclaw(logs, vault):
    return partial(OpenClaw, logs, vault)


@pytest.fixture
def sessions(pmm, vault, logs):
    """What `pmm sessions --json` gives now."""
    return lambda: pmm.json("sessions", vault, "--transcripts", logs)
