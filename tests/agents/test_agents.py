import pytest

from pmm_desktop.vault.inspection import inspect
from tests.support import PMM


@pytest.mark.parametrize(
    ("files", "agent", "roles"),
    [
        (
            PMM | {"memory/2026-03-10.md": "", "memory/ideas.md": "", "README.md": ""},
            "Poor Man's Memory",
            {
                "memory/decisions.md": "loaded",
                "memory/2026-03-10.md": "journal",
                "memory/ideas.md": "memory",
                "README.md": "reference",
            },
        ),
        (
            {},
            "OpenClaw",
            {
                "SOUL.md": "loaded",
                "MEMORY.md": "loaded",
                "memory/people.md": "memory",
                "memory/2026-03-10.md": "journal",
                "skills/mail/SKILL.md": "reference",
                "memory/dreaming/2026-03-10.md": "generated",
                "DREAMS.md": "generated",
            },
        ),
        ({}, "Claude Code", {"MEMORY.md": "loaded", "user.md": "memory", "feedback_tests.md": "memory"}),
        ({}, "Notes", {"Garden.md": "reference", "daily/2026-03-10.md": "journal"}),
    ],
)
def test_each_agent_is_recognised_and_each_file_has_a_role(vault, files, agent, roles):
    layout = inspect(vault.write(dict.fromkeys(roles, "") | files).path).layout
    assert (layout.agent.name, {path: layout.role(path) for path in roles}) == (agent, roles)
