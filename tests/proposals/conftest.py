import io
import json
import sys

import pytest

from tests.proposals.studio import commit_studio


@pytest.fixture
def studio(vault):
    return commit_studio(vault)


@pytest.fixture
def propose(pmm, monkeypatch):
    """Runs `pmm propose`. Each edit is a file, an old text and a new one, or a dictionary. Gives the reply or error."""

    def run(folder, *edits, **fields):
        listed = [
            dict(zip(("file", "old", "new"), one, strict=True)) if isinstance(one, tuple) else one for one in edits
        ]
        request = {"title": "Correct it", "reason": "It changed.", "edits": listed, **fields}
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(request).encode())))
        done = pmm("propose", folder)
        return done.stderr if done.returncode else json.loads(done.stdout)

    return run
