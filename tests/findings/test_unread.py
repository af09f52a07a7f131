"""Memory that can't be read, or that the agent misreads, is a finding."""

import errno
import os

import pytest

from pmm_desktop.files import documents
from pmm_desktop.files.layout import MAX_FILE_BYTES
from tests.support import findings_of, loaded

NOTE = "# Memory\n\n- Die Tür klemmt\n- Bo has the key\n"


def too_large(file):
    file.touch()
    os.truncate(file, MAX_FILE_BYTES + 1)


WAYS = {
    "too large": too_large,
    "a pointer": lambda file: file.write_text("version https://git-lfs.github.com/spec/v1\n"),
    "encrypted": lambda file: file.write_bytes(b"\0GITCRYPT\0" + bytes(range(256))),
    "a link out": lambda file: file.symlink_to(__file__),
    "a link to nothing": lambda file: file.symlink_to("gone.md"),
    "a pipe": os.mkfifo,
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("others", [{}, {"SOUL.md": "- Be kind\n"}])
def test_a_loaded_file_is_a_finding_and_in_the_budget(pmm, vault, way, others):
    WAYS[way](vault.write(others).path / "MEMORY.md")
    assert [finding["file"] for finding in findings_of(pmm, vault, "unreadable")] == ["MEMORY.md"]
    assert (pmm("check", vault).returncode, "MEMORY.md: Not read" in pmm("budget", vault).stdout) == (1, True)
    assert [file["file"] for file in pmm.json("budget", vault)["files"] if file.get("unreadable")] == ["MEMORY.md"]


def test_so_is_one_that_may_not_be_read_until_it_may(pmm, vault, monkeypatch):
    def refuse(_location):
        raise PermissionError(errno.EACCES, "Permission denied")

    vault.write({"MEMORY.md": NOTE})
    with monkeypatch.context() as locked:  # Tests may run as root, whom no mode stops.
        locked.setattr(documents, "read_bytes", refuse)
        assert "Permission denied" in findings_of(pmm, vault, "unreadable")[0]["message"]
    assert pmm("check", vault).returncode == 0


def test_a_folder_of_memory_counts_and_a_skill_a_protected_file_or_a_link_to_a_note_does_not(pmm, vault, tmp_path):
    vault.write({"SOUL.md": "- Be kind\n", "AGENTS.md": "- Ask first\n", "skills/a.md": ""})
    (tmp_path / "elsewhere").mkdir()
    (vault.path / "memory").symlink_to(tmp_path / "elsewhere")
    (vault.path / "USER.md").symlink_to("AGENTS.md")
    too_large(vault.path / "skills/a.md")
    too_large(vault.path / "secrets.md")
    assert [finding["file"] for finding in findings_of(pmm, vault, "unreadable")] == ["memory"]


@pytest.mark.parametrize(
    ("data", "line", "is_mendable"),
    [
        ("".join(f"{number}|{line}\n" for number, line in enumerate(NOTE.splitlines(), 1)), 1, True),
        ("".join(f"{number:6}→{line}\n" for number, line in enumerate(NOTE.splitlines(), 1)), 1, True),
        (NOTE.encode().decode("cp1252"), 3, True),
        (NOTE.encode("utf-16"), 1, True),
        (NOTE.encode() + "- More\r\n".encode("utf-16-le"), 5, True),
        (NOTE.encode("latin-1"), 3, False),
        (bytes(80), 1, False),
    ],
)
def test_damage_says_whether_it_can_be_mended(vault, data, line, is_mendable):
    with loaded(vault.write({"MEMORY.md": data})) as workspace:
        assert [(found.rule, found.line, bool(found.repairs)) for found in workspace.findings()] == [
            ("damaged", line, is_mendable)
        ]
