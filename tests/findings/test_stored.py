"""Findings are stored, and a check runs again only when its inputs change."""

from contextlib import closing

import pytest

from pmm_desktop.findings.check import all_checks
from pmm_desktop.findings.checks import duplicate
from pmm_desktop.workspace import Workspace
from tests.support import KEY, findings_of, look

pytestmark = pytest.mark.usefixtures("installed_long_ago")
TWICE = "- The kiln takes nine hours to cool down\n" * 2


@pytest.fixture
def looked_at(monkeypatch):
    """The notes in which duplicates are looked for."""
    paths, duplicates = [], duplicate.duplicates
    monkeypatch.setattr(duplicate, "duplicates", lambda note, agent: paths.append(note.path) or duplicates(note, agent))
    return paths


def test_an_unchanged_vault_is_checked_without_reading_its_history(pmm, vault, looked_at):
    vault.commit({"MEMORY.md": f"{TWICE}- Key: {KEY}\n", "latin.md": b"caf\xe9"})
    first = pmm("check", vault.age(), "--json")
    looked_at.clear()
    again = pmm("check", vault, "--json")
    assert (again.stdout, again.stderr, looked_at) == (first.stdout, first.stderr, [])
    with closing(Workspace(vault.path)) as workspace:
        assert [finding.rule for finding in workspace.findings()] == ["credential", "damaged", "duplicate"]
        assert [stage.name for stage in workspace._loader.reached] == ["FILES"]


def test_a_commit_runs_only_the_checks_that_need_history(pmm, vault, looked_at):
    vault.commit({"b.md": "Tea"})
    [before] = findings_of(pmm, vault.write({"MEMORY.md": f"{TWICE}- Key: {KEY}\n"}).age(), "credential")
    looked_at.clear()
    vault.commit()
    [after] = findings_of(pmm, vault, "credential")
    assert ("No commit has" in before["message"], "every clone" in after["message"]) == (True, True)
    assert (looked_at, after["id"]) == ([], before["id"])


def test_an_open_vault_checks_only_the_note_that_was_saved(vault, looked_at):
    with closing(Workspace(vault.write({"MEMORY.md": "- Tea\n", "memory/b.md": "- Milk\n"}).path)) as workspace:
        assert workspace.findings() == []
        looked_at.clear()
        vault.write({"MEMORY.md": TWICE})
        look(workspace)
        assert (len(workspace.findings()), looked_at) == (1, ["MEMORY.md"])


def test_a_link_follows_a_file_that_is_no_note(pmm, vault):
    vault.write({"MEMORY.md": "- See [the guide](node_modules/kiln/guide.md)\n"}).age()
    for guide, broken in ((False, 1), (True, 0), (None, 1)):
        if guide is not False:
            vault.write({"node_modules/kiln/guide.md": guide and "# Guide\n"})
        assert len(findings_of(pmm, vault, "broken-link")) == broken


def test_a_secrets_file_follows_the_index_of_git(pmm, vault):
    vault.commit({"MEMORY.md": "- Tea\n", "secrets.md": ""})
    assert len(findings_of(pmm, vault.age(), "secrets-tracked")) == 1
    vault.git("rm", "--cached", "secrets.md")
    assert findings_of(pmm, vault, "secrets-tracked") == []


def test_the_manual_has_every_listed_rule():
    from installers.rules_table import MANUAL, with_table

    manual = MANUAL.read_text("utf-8")
    assert all(f"| `{check.rule.id}` |" in manual for check in all_checks() if check.rule.is_listed)
    assert manual == with_table(manual), "Run python -m installers.rules_table"
