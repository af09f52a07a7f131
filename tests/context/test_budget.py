import pytest

from tests.support import SAVED, findings_of


def memory(**sections):
    """Each section takes so many lines."""
    return "".join(
        f"## {title}\n" + "".join(f"- {title} {n}\n" for n in range(lines - 1)) for title, lines in sections.items()
    )


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_is_measured_by_section_with_its_cut_off(pmm, vault, save):
    [file] = pmm.json("budget", vault.write({"MEMORY.md": save(memory(Kiln=150, Glaze=60))}))["files"]
    assert [section.pop("tokens") for section in file["sections"]] == pytest.approx([950, 380], rel=0.15)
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
