"""No loss is missed, and none is made up."""

import random
import shutil

import pytest

from pmm_desktop.history import closest
from tests.support import Folder, forgotten

FACT = "- The quinces ripen late near our wall"
DECISION = {"memory/decisions.md": "**2026-03-16 — Use sqlite** [user:ana]\nIt is small.\n"}
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 42\n"


def made_up_lines(number, seed):
    chance = random.Random(seed)
    return ["- " + " ".join("".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(8)) for _ in range(number)]


def kinds(pmm, vault, since):
    return [change["kind"] for change in pmm.json("changes", vault, "--since", since)["changes"]]


@pytest.mark.parametrize("path", ["MEMORY.md", "notes/a.md"])
def test_becoming_a_code_project_neither_makes_a_loss_nor_hides_one(pmm, vault, path):
    pmm("snapshot", vault.write({path: FACT}))
    pmm("snapshot", vault.write(DECISION))
    assert forgotten(vault) == []
    pmm("snapshot", vault.write({path: ""}))
    assert forgotten(vault) == [FACT]


@pytest.mark.parametrize("journal", ["memory/2026-03-17.md", "journals/2026-03-17.md"])
def test_losing_the_last_journal_hides_nothing(vault, journal):
    vault.commit(DECISION | {journal: "- Oiled the gate", "MEMORY.md": FACT})
    vault.commit({journal: None, "MEMORY.md": ""})
    assert sorted(forgotten(vault)) == ["- Oiled the gate", FACT]


def test_a_folder_that_is_no_longer_read_has_lost_nothing(pmm, vault, tmp_path):
    pmm("snapshot", vault.write({"a.md": "x", "tool/b.md": FACT, "linked/c.md": "- Herons nest by the weir"}))
    shutil.move(vault.path / "linked", tmp_path / "elsewhere")
    (vault.path / "linked").symlink_to(tmp_path / "elsewhere")
    pmm("snapshot", vault.write({"a.md": "x\n\ny", "tool/pyvenv.cfg": ""}))
    assert forgotten(vault) == []


def test_many_edits_below_many_new_entries_are_no_loss(pmm, vault):
    lines = made_up_lines(900, seed=1)
    first = vault.commit({"MEMORY.md": "\n".join(lines)})
    edited = [f"- changed {line.split(' ', 2)[2]} [user:ana]" for line in lines]
    vault.commit({"MEMORY.md": "\n".join([*made_up_lines(300, seed=2), *edited])})
    assert sorted(kinds(pmm, vault, first)) == ["added"] * 300 + ["edited"] * 900


@pytest.mark.parametrize("number", [20, 2000])
def test_edits_to_entries_that_are_all_alike_are_no_loss(pmm, vault, number):
    def log(mark):
        return {"a.md": "".join(f"- Nightly backup finished with no errors on day {mark}{n}\n" for n in range(number))}

    first = vault.commit(log(""))
    vault.commit(log("D"))
    assert kinds(pmm, vault, first) == ["edited"] * number


def test_each_entry_of_a_long_rewritten_list_is_compared_with_only_a_few(monkeypatch):
    compared, extract = [], closest.process.extract

    def counting(text, choices, **options):
        compared.append(len(choices))
        return extract(text, choices, **options)

    monkeypatch.setattr(closest.process, "extract", counting)
    old, new = ([line.split()[1:] for line in made_up_lines(4000, seed)] for seed in (1, 2))
    assert closest.closest_pairs(old, new, 0.5) == []
    assert 0 < sum(compared) < 30 * 4000


@pytest.mark.parametrize("pointer", [POINTER, "/annex/objects/SHA256E-s42--00.md\n"])
def test_a_pointer_is_no_memory(pmm, vault, pointer):
    vault.commit({"MEMORY.md": pointer})
    assert "only points to text" in pmm("graph", vault).stderr
    assert forgotten(vault.write({"MEMORY.md": FACT})) == []
    pmm("snapshot", vault)
    assert forgotten(vault.write({"MEMORY.md": pointer})) == []
    assert forgotten(vault.write({"MEMORY.md": ""})) == [FACT]


@pytest.mark.parametrize(
    ("kept", "lost"),
    [(range(120), range(120, 400)), (range(360), range(360, 400)), ([*range(9), *range(20, 400)], range(9, 20))],
)
def test_text_cut_from_a_paragraph_is_forgotten_until_it_is_back(vault, kept, lost):
    def paragraph(numbers):
        return " ".join(f"Fact{n} about thing{n} matters{n}." for n in numbers)

    vault.commit({"MEMORY.md": paragraph(range(400))})
    vault.commit({"MEMORY.md": paragraph(kept)})
    assert forgotten(vault) == [paragraph(lost)]
    assert forgotten(vault.write({"MEMORY.md": f"{paragraph(kept)}\n\n{paragraph(lost)}"})) == []


KILN = "The kiln needs two full days to cool down before anyone may open its door"


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (f"- {KILN}. Ana has the spare key.", f"- {KILN}.", ["Ana has the spare key."]),
        (f"- {KILN}. Ana has the spare key", f"- {KILN}", ["Ana has the spare key"]),
        (f"- Ana has the spare key. {KILN}.", f"- {KILN}.", ["- Ana has the spare key."]),
        (f"- {KILN}- Ana has the spare key", f"- {KILN}", ["- Ana has the spare key"]),
        (f"{KILN}\nAna has the spare key", KILN, ["Ana has the spare key"]),
        ("- 窑炉需要两天才能冷却之后再开门。钥匙在邻居家。", "- 窑炉需要两天才能冷却之后再开门。", ["钥匙在邻居家。"]),
        (f"- {KILN}. Be careful.", f"- {KILN}.", []),
        (f"- {KILN}, or so we were told.", f"- {KILN}.", []),
        (f"- {KILN}. Ana has the spare key.", f"- {KILN}. Ask Ana.", []),
    ],
)
def test_a_short_sentence_is_lost_by_an_edit_that_only_drops_it(vault, before, after, lost):
    vault.commit({"MEMORY.md": before})
    assert forgotten(vault.write({"MEMORY.md": after})) == lost


def test_a_paragraph_split_in_two_has_lost_nothing(vault):
    sentences = [f"Fact{n} about thing{n} matters{n}." for n in range(40)]
    vault.commit({"a.md": " ".join(sentences)})
    assert forgotten(vault.write({"a.md": " ".join(sentences[:25]), "b.md": " ".join(sentences[25:])})) == []


def test_text_dropped_by_a_merge_made_elsewhere(pmm, vault, tmp_path):
    vault.commit({"MEMORY.md": "- The boiler was serviced in March\n"})
    laptop = Folder(tmp_path / "laptop")
    laptop.git("clone", vault.path, ".")
    vault.append("MEMORY.md", f"{FACT}\n").commit()
    pmm("snapshot", vault)
    laptop.append("MEMORY.md", "- Invoices go out on Fridays\n").commit()
    laptop.git("pull", "--no-rebase", "--no-edit", "-X", "ours")
    vault.git("pull", "--ff-only", laptop.path, "main")
    assert forgotten(vault) == [FACT]


def test_what_only_the_last_snapshot_had_is_missed_before_the_next(pmm, vault):
    vault.commit({"a.md": "- herons\n"})
    pmm("snapshot", vault.append("a.md", f"{FACT}\n"))
    assert forgotten(vault.write({"a.md": "- herons\n"})) == [FACT]
