"""Repositories in a format that libgit2 can't read."""

import subprocess

import pytest


@pytest.mark.parametrize(
    ("option", "cause"), [("--object-format=sha256", "sha256"), ("--ref-format=reftable", "refstorage")]
)
def test_snapshots_are_the_history_and_the_reason_is_given(vault, pmm, option, cause):
    if subprocess.run(["git", "init", option, vault.path], capture_output=True, check=False).returncode:
        pytest.skip(f"This git has no {option}.")
    pmm("snapshot", vault.write({"MEMORY.md": "- The kiln fires at night\n- Rent is due on the third\n"}))
    pmm("snapshot", vault.write({"MEMORY.md": "- Rent is due on the third\n"}))
    done = pmm("changes", vault)
    assert "removed MEMORY.md: - The kiln fires at night" in done.stdout
    assert "Git history is missing" in done.stderr
    assert cause in done.stderr
