"""Paths in the notes that the project's code no longer has."""

import pytest

from tests.desktop import claude_memory
from tests.support import SAVED, Folder, findings_of

CODE = {f"src/legacy/{name}.py": f"# {name}\n" for name in ("seats", "holds", "prices")} | {"src/main.py": "# main\n"}


@pytest.fixture
def project(tmp_path):
    made = Folder(tmp_path / "shop")
    made.commit(CODE | {"CLAUDE.md": "# Shop\n"})
    return made


def stale(pmm, folder):
    return findings_of(pmm, folder, "stale-reference")


def with_note(project, text, name="seats.md"):
    return claude_memory(project.path, {"MEMORY.md": f"- [Seats]({name})\n", name: text})


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_moved_folder_is_one_finding_that_names_its_commit_and_corrects_every_note(pmm, project, save):
    text = "Holds expire in `src/legacy/holds.py:40`.\n\nPrices: legacy/prices.py, and all of `src/legacy/`.\n"
    memory = with_note(project, save(text))
    project.commit({"CLAUDE.md": "# Shop\n\n- Seats are in `src/legacy/seats.py`\n"})
    assert stale(pmm, memory) == []
    project.git("mv", "src/legacy", "src/booking")
    commit = project.commit(message="Rename the package")

    [finding] = pmm.json("check", memory)["findings"]
    assert (
        f"Commit {commit[:7]} of 1 Apr 2026 (“Rename the package”) moved src/legacy/ to src/booking/."
        in finding["message"]
    )
    assert set(finding["names"]) == {"src/legacy/holds.py", "legacy/prices.py", "src/legacy/", "src/legacy/seats.py"}
    assert [one["id"] for one in stale(pmm, project)] == [finding["id"]]
    pmm("fix", memory, finding["id"])
    assert memory.data("seats.md") == save(text.replace("legacy", "booking"))
    assert ("src/booking/seats.py" in project.text("CLAUDE.md"), stale(pmm, memory)) == (True, [])


def test_a_file_is_followed_through_its_moves_and_a_removed_one_has_no_fix(pmm, project):
    memory = with_note(project, "See `src/legacy/seats.py`.\n")
    project.git("mv", "src/legacy/seats.py", "src/seats.py")
    project.commit()
    assert len(stale(pmm, memory)) == 1
    project.git("mv", "src/seats.py", "src/chairs.py")
    project.commit()
    assert "moved src/legacy/seats.py to src/chairs.py" in stale(pmm, memory)[0]["message"]
    project.commit({"src/chairs.py": None})
    [finding] = stale(pmm, memory)
    assert ("removed src/legacy/seats.py" in finding["message"], finding["fixes"]) == (True, [])


def test_a_file_exists_if_git_tracks_it_or_it_is_on_disk(pmm, project):
    memory = with_note(project, "See `src/legacy/seats.py` and `src/legacy/holds.py`.\n")
    project.write({"src/legacy/seats.py": None}).git("rm", "--cached", "src/legacy/holds.py")
    assert stale(pmm, memory) == []
    project.git("rm", "--cached", "src/legacy/seats.py")
    [finding] = stale(pmm, memory)
    assert (finding["names"], "not committed yet" in finding["message"]) == (["src/legacy/seats.py"], True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("seats.md", "We removed `src/legacy/seats.py`.\n"),
        ("seats.md", "The old `src/legacy/seats.py` had a race.\n"),
        ("seats.md", "- ~~Edit `src/legacy/seats.py`~~\n"),
        ("seats.md", "- [x] Edit `src/legacy/seats.py`\n"),
        ("seats.md", "## 2026-03-02\n\n- Edit `src/legacy/seats.py`\n"),
        ("2026_03_02_seats.md", "Edit `src/legacy/seats.py`.\n"),
        ("archive/seats.md", "Edit `src/legacy/seats.py`.\n"),
        ("seats.md", "Write `src/legacy/refunds.py` next.\n"),
        ("seats.md", "See https://example.com/src/legacy/seats.py\n"),
        ("seats.md", "See `legacy/holds.py` and `main.py`.\n"),
    ],
)
def test_the_past_a_plan_an_address_and_shorthand_are_not_stale(pmm, project, name, text):
    project.commit({"src/legacy/seats.py": None})
    assert stale(pmm, with_note(project, text, name)) == []


def test_a_path_that_leaves_out_its_top_folder_is_no_broken_link(pmm, project):
    project.commit(
        {"pkg/prompts/review.md": "Review.\n", "prompts/other.md": "", "CLAUDE.md": "See `prompts/review.md`.\n"}
    )
    assert pmm.json("check", project)["findings"] == []


def test_a_document_of_the_code_that_moved_is_reported_once(pmm, project):
    project.commit({"docs/setup.md": "Install it.\n", "CLAUDE.md": "Read `docs/setup.md` first.\n"})
    project.git("mv", "docs", "manual")
    project.commit()
    assert [one["rule"] for one in pmm.json("check", claude_memory(project.path, {"MEMORY.md": ""}))["findings"]] == [
        "stale-reference"
    ]


@pytest.mark.parametrize(("name", "rows"), [("legacy/", 0), ("src/legacy/", 1)])
def test_a_removed_folder_counts_only_by_its_whole_path(pmm, project, name, rows):
    project.git("rm", "-r", "src/legacy")
    project.commit()
    assert len(stale(pmm, with_note(project, f"Each module has a `{name}` folder.\n"))) == rows


@pytest.mark.parametrize(("more", "rows"), [("", 0), ("\nThen extend `src/main.py`.\n", 1)])
def test_a_dated_note_may_name_a_deleted_file_in_passing(pmm, project, more, rows):
    project.git("rm", "src/main.py")
    project.commit()
    note = f"# Plan\n\nWritten 2026-03-01.\n\nThe program starts in `src/main.py`.\n{more}"
    assert len(stale(pmm, with_note(project, note))) == rows
