"""`$include` in OpenClaw's configuration."""

import json
from pathlib import Path

import pytest

from pmm_desktop.files.inspection import inspect
from tests.support import Folder

LIMIT = {"bootstrapMaxChars": 2000}


def inspected(files):
    state = Folder(Path.home() / ".openclaw").write({name: json.dumps(value) for name, value in files.items()})
    return inspect(state.write({"workspace/SOUL.md": "Be kind"}).path / "workspace")


@pytest.mark.parametrize(
    "files",
    [
        {"openclaw.json": {"$include": "a.json"}, "a.json": {"agents": {"defaults": LIMIT}}},
        {
            "openclaw.json": {"agents": {"$include": "./parts/a.json5"}},
            "parts/a.json5": {"defaults": {"$include": "b.json5"}},
            "parts/b.json5": LIMIT,
        },
        {
            "openclaw.json": {"agents": {"$include": ["a.json", "b.json", "c.json"]}},
            "a.json": {"defaults": {"bootstrapMaxChars": 9}},
            "b.json": {"defaults": LIMIT},
            "c.json": {"defaults": {"bootstrapTotalMaxChars": 9000}},
        },
        {"openclaw.json": {"agents": {"defaults": {"$include": "a.json"} | LIMIT}}, "a.json": {"bootstrapMaxChars": 9}},
        {"openclaw.json": {"agents": {"list": {"$include": "a.json"}}}, "a.json": [{"id": "main"} | LIMIT]},
        {"openclaw.json": {"agents": {"entries": {"$include": "a.json"}}}, "a.json": {"main": LIMIT}},
    ],
)
def test_an_included_limit_is_used(files):
    found = inspected(files)
    assert (found.layout.agent.profile.max_characters, found.listing.problems) == (2000, [])


@pytest.mark.parametrize("name", ["missing.json", "openclaw.json", "workspace/secrets.md"])
def test_an_include_that_cannot_be_followed_is_named(name):
    found = inspected({"openclaw.json": {"agents": {"$include": name}}, "workspace/secrets.md": {"defaults": LIMIT}})
    assert found.layout.agent.profile.max_characters == 20_000
    assert ["can't be followed" in problem.message for problem in found.listing.problems] == [True]


def test_an_include_under_any_other_key_is_not_opened():
    found = inspected({"openclaw.json": {"channels": {"$include": "tokens.json"}}, "tokens.json": {"token": "x"}})
    assert "tokens.json" not in {location.name for location in found.consulted}
