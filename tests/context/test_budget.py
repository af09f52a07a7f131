import pytest

from pmm_desktop.service.calls import features
from tests.support import SAVED, call, findings_of, loaded


def memory(**sections):
    """Each section takes so many lines."""
    return "".join(
        f"## {title}\n" + "".join(f"- {title} {n}\n" for n in range(lines - 1)) for title, lines in sections.items()
    )


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_is_measured_by_section_with_its_cut_off(pmm, vault, save):
    [file] = pmm.json("budget", vault.write({"MEMORY.md": save(memory(Kiln=150, Glaze=60))}))["files"]
    assert file == {
        "file": "MEMORY.md",
        "used": 210,
        "limit": 200,
        "unit": "lines",
        "unloaded": [[201, 210]],
        "sections": [{"title": "Kiln", "line": 1, "used": 150}, {"title": "Glaze", "line": 151, "used": 60}],
    }


@pytest.mark.parametrize(("lines", "warnings"), [(169, 0), (170, 1), (200, 1), (201, 0)])
def test_the_warning_runs_from_85_percent_until_text_is_cut_off(pmm, vault, lines, warnings):
    vault.write({"MEMORY.md": memory(Kiln=lines)})
    assert len(findings_of(pmm, vault, "near-limit")) == pmm("budget", vault).stdout.count("near the limit") == warnings


def test_each_suggestion_can_be_carried_out_and_saves_about_what_it_says(vault):
    old = memory(Van=12)
    vault.commit({"MEMORY.md": old}, when="2026-01-05T10:00:00+00:00")
    tasks = "## Tasks\n- [x] Order clay\n- [ ] Mend the roof\n" + "- The glaze book is copied every night\n" * 2
    vault.commit({"MEMORY.md": old + memory(Kiln=100, Glaze=60) + tasks})
    with loaded(vault) as workspace:
        suggestions = call(workspace, features.repair.cuts.suggestions, "MEMORY.md")
        assert [(cut.text, cut.saves) for cut in suggestions] == [
            ("Delete 1 duplicate", 1),
            ("Delete 1 finished item", 1),
            ("Move out “Kiln”, 56% of the file", 100),
            ("Move out “Glaze”, 34% of the file", 60),
            ("Move out “Van”, unchanged since 5 Jan 2026", 12),
        ]
        for suggestion in suggestions:
            workspace.apply(workspace.plan(suggestion.repair))
    pointers = "".join(f"## {title}\n- [{title}]({title.lower()}.md)\n" for title in ("Van", "Kiln", "Glaze"))
    assert (
        vault.text("MEMORY.md") == f"{pointers}## Tasks\n- [ ] Mend the roof\n- The glaze book is copied every night\n"
    )


@pytest.mark.parametrize(
    ("config", "size", "limit"),
    [
        (None, 2000, 2200),
        (None, 2500, None),
        ("model: any\n", 2500, 2200),
        ("memory:\r\n  memory_char_limit: 2600\r\n", 2500, 2600),
    ],
)
def test_hermes_limits_what_is_written_and_cuts_nothing(pmm, sample, config, size, limit):
    vault = sample("hermes", "user/.hermes/memories").write({"MEMORY.md": f"Tea\n§\n{'x' * (size - 6)}"})
    if config:
        (vault.path.parent / "config.yaml").write_bytes(config.encode())
    [file] = [file for file in pmm.json("budget", vault)["files"] if file["file"] == "MEMORY.md"]
    assert (file["used"], file["limit"], file["unloaded"]) == (size, limit, [])
    assert len(findings_of(pmm, vault, "near-limit")) == bool(limit)
    with loaded(vault) as workspace:
        assert [cut.saves for cut in call(workspace, features.repair.cuts.suggestions, "MEMORY.md")] == [
            size - 6
        ] * bool(limit)
