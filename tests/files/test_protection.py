"""Anything that looks like protection stops the reading. Only the exact form, or the user, destroys snapshots."""

import shutil

import pytest

from tests.support import Folder, forgotten, stored_bytes

DECISION = {"memory/decisions.md": "**2026-03-16 — Use sqlite** [user:ana]\nIt is small.\n"}
KEY = "- my deploy token is zebrakey okay\n"


@pytest.fixture
def project(vault):
    return vault.write(DECISION)


def leaks(pmm, folder):
    commands = [["query", "token", "--history", "--json"], ["changes"], ["graph"], ["check"]]
    return "zebrakey" in "".join(str(pmm(name, folder, *rest)) for name, *rest in commands)


@pytest.mark.parametrize(
    "config",
    [
        "- private.md: protected.",
        "- private.md: protected; never read",
        "- private.md: *protected*",
        '- "private.md": protected',
        "- other.md, private.md: protected",
        "- other.md and private.md are PROTECTED",
        "- private.md = protected",
        "- private.md：protected",
        "- private: protected",
        "- _private.md_ (protected)",
        "| private.md | protected |",
        "Protected: other.md, memory\\private.md",
        "## Protected Files\n\n- private.md",
    ],
)
def test_a_line_that_looks_like_protection_stops_the_reading_and_is_named(pmm, project, config):
    project.write({"memory/private.md": KEY, "memory/config.md": config})
    assert not leaks(pmm, project)
    assert (
        f"config.md:{config.count(chr(10)) + 1}: This seems to protect memory/private.md"
        in pmm("check", project).stderr
    )


@pytest.mark.parametrize(
    "config",
    [
        "- private.md: unprotected",
        "- private.md: active, not protected",
        "<!-- - private.md: protected -->",
        "- secrets.md is protected; private.md says why",
        "## Protected Files\n- secrets.md: protected\n- secrets_git: never\n## Other\n- private.md",
    ],
)
def test_other_lines_protect_nothing(pmm, project, config):
    assert leaks(pmm, project.write({"memory/private.md": KEY, "memory/config.md": config}))


def test_only_the_exact_form_or_the_user_destroys_snapshots(pmm, project, home):
    pmm("snapshot", project.write({"memory/notes.md": KEY}))
    pmm("snapshot", project.write({"memory/notes.md": "- Herons\n"}))
    pmm("snapshot", project.write({"memory/config.md": "- notes.md: protected from compaction"}))
    assert not leaks(pmm, project)
    assert b"zebrakey" not in stored_bytes(home / "cache")
    assert forgotten(project.write({"memory/config.md": "- notes.md: protected from compaction, not protected"})) == [
        KEY.strip()
    ]
    pmm("snapshot", project.write({"memory/config.md": "- notes.md: protected from compaction"}), "--purge-protected")
    assert b"zebrakey" not in stored_bytes(home)


def test_a_config_that_is_not_utf8_refuses_the_vault(pmm, project):
    project.write({"memory/private.md": KEY, "memory/config.md": "- private.md: protected".encode("utf-16")})
    done = pmm("query", project, "token")
    assert (done.returncode, "Save it as UTF-8" in done.stderr) == (2, True)


def test_a_name_in_another_encoding_is_protected_all_the_same(pmm, project):
    project.write({"memory/privé.md": KEY, "memory/config.md": "- privé.md: protected".encode("latin-1")})
    assert not leaks(pmm, project)


def test_a_linked_config_is_honoured(pmm, project, tmp_path):
    (tmp_path / "shared.md").write_text("- private.md: protected")
    (project.path / "memory/config.md").symlink_to(tmp_path / "shared.md")
    assert not leaks(pmm, project.write({"memory/private.md": KEY}))


@pytest.mark.parametrize("config", [b"- private.md: protected", "- private.md: protected".encode("utf-16")])
@pytest.mark.parametrize("opened", [".", "a", "a/project", "a/project/memory", "a/project/memory/people"])
def test_from_whichever_folder_is_opened(pmm, vault, opened, config):
    files = DECISION | {"memory/people/private.md": KEY, "memory/config.md": config}
    vault.commit({f"a/project/{path}": text for path, text in files.items()})
    assert not leaks(pmm, vault.path / opened)


def test_a_config_speaks_only_for_its_own_project(pmm, vault):
    assert leaks(pmm, vault.write({"a/memory/config.md": "- private.md: protected", "b/private.md": KEY}))


def rename(project):
    (project.path / "memory/keys.md").rename(project.path / "memory/secrets.md")


@pytest.mark.slow
@pytest.mark.parametrize("then", ["nothing", "it grows", "the cache goes", "the name is used again"])
def test_the_earlier_name_of_a_protected_file_in_the_snapshots(pmm, project, home, then):
    pmm("snapshot", project.write({"memory/keys.md": KEY}))
    pmm("snapshot", project.append("memory/keys.md", "- and the token after it\n"))
    rename(project)
    if then == "it grows":
        with (project.path / "memory/secrets.md").open("a") as secrets:
            secrets.write("- one more\n")
    elif then == "the cache goes":
        shutil.rmtree(home / "cache")
    elif then == "the name is used again":
        project.write({"memory/keys.md": "- The piano has 88 of them\n"})
    pmm("snapshot", project)
    assert not leaks(pmm, project)
    assert b"zebrakey" not in stored_bytes(home / "cache")
    assert "keys.md: It seems to have been renamed to memory/secrets.md" in pmm("check", project).stderr

    shutil.rmtree(home / "cache")
    pmm("snapshot", project.write({"memory/secrets.md": "changed", "memory/keys.md": "- Locks need oil\n"}))
    assert not leaks(pmm, project)
    assert "- Locks need oil" in forgotten(project.write({"memory/keys.md": ""}))
    assert b"zebrakey" in stored_bytes(home)
    pmm("snapshot", project, "--purge-protected")
    assert b"zebrakey" not in stored_bytes(home)
    assert "renamed" not in pmm("check", project).stderr


@pytest.mark.parametrize("how", ["committed", "committed with an edit", "ignored", "not yet committed"])
def test_the_earlier_names_of_a_protected_file_in_git(pmm, project, how):
    project.commit({"memory/first.md": KEY, ".gitignore": "secrets.md" if how == "ignored" else ""})
    project.commit({"memory/first.md": None, "memory/keys.md": KEY})
    project.commit({"memory/keys.md": f"{KEY}- more\n"})
    rename(project)
    if how == "committed with an edit":
        project.append("memory/secrets.md", "- and more\n")
    if how != "not yet committed":
        project.commit()
    assert not leaks(pmm, project)


def test_a_deletion_beside_a_protected_file_is_still_a_loss(pmm, project):
    project.commit({"memory/notes.md": KEY, "memory/secrets.md": "x"})
    pmm("snapshot", project)
    project.commit({"memory/notes.md": None})
    assert forgotten(project) == [KEY.strip()]


@pytest.mark.parametrize("command", [["attention"], ["viz", "--no-open"]])
@pytest.mark.parametrize(
    "output", ["vault/MEMORY.md", "vault/new.MD", "link.html", "other/MEMORY.md", "vault/.git/HEAD"]
)
def test_no_output_replaces_a_note(pmm, vault, tmp_path, command, output):
    vault.commit({"MEMORY.md": "- Herons"})
    other = Folder(tmp_path / "other").write({"MEMORY.md": "- Otters"})
    (tmp_path / "link.html").symlink_to(vault.path / "MEMORY.md")
    done = pmm(command[0], vault, *command[1:], "--output", tmp_path / output)
    assert (done.returncode, "Choose another name" in done.stderr) == (2, True)
    assert (vault.git("status", "--porcelain"), other.text("MEMORY.md")) == ("", "- Otters")
