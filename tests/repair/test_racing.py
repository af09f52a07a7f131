"""An agent appends, edits in place and renames over a note, at any moment of random repairs and undos."""

import itertools
import os
import random
import threading
from collections import Counter
from contextlib import suppress

import pytest

from pmm_desktop.problems import PmmError
from pmm_desktop.repair import editing
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.reinstating import Wanted, reinstated
from pmm_desktop.repair.repairs import Delete, Edit, Plan
from pmm_desktop.repair.transaction import Transaction
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.undo_log import FileEdit
from pmm_desktop.text.passage import Passage
from tests.repair.interrupting import at_each_system_call
from tests.support import loaded, vault_of

NOTE = """# Memory

## Ana

- Allergic to nuts
- Lives in Lisbon
  - near the harbour

## Ben

- Allergic to nuts
- Drives the van

## Rules

You may, without asking:
- Read the calendar
- Order clay

Never do these:
- Delete the database
- Fire the kiln alone
"""
ROUNDS = 25
#: A write makes about so many calls to the system.
CALLS = 45


def statements(text):
    """Each line with the heading, lead-in and item that it stands under. It shares no code with the app."""
    found, heading, lead_in, item = Counter(), "", "", ""
    for line in filter(None, text.splitlines()):
        if line.startswith("#"):
            heading, lead_in, item = line, "", ""
        elif line.endswith(":"):
            lead_in, item = line, ""
        else:
            item = item if line.startswith(" ") else ""
            found[heading, lead_in, item, line] += 1
            item = item or line
    return found


class Agent:
    """It works in a thread, since the writer may make it wait. It keeps count of what it saw itself do."""

    def __init__(self, path, seed):
        self.path, self.random, self.number = path, random.Random(seed), 0
        self.thread = None
        self.begin_round()

    def begin_round(self):
        self.added, self.removed, self.may_have_saved_old_text = Counter(), Counter(), False

    def act(self):
        if not (self.thread and self.thread.is_alive()):
            action = self.random.choice([self.append, self.edit_in_place, self.rename_over])
            self.thread = threading.Thread(target=action)
            self.thread.start()
            self.thread.join(0.03)
            self.may_have_saved_old_text |= self.thread.is_alive() and action == self.rename_over

    def finish(self):
        if self.thread:
            self.thread.join()

    def append(self):
        self.number += 1
        text = self.random.choice(["", "", f"\n## Day {self.number}\n\n"]) + f"- Agent {self.number}\n"
        with self.path.open("a+") as file:
            file.seek(0)
            self.note(seen := file.read(), seen + text)
            file.write(text)

    def edit_in_place(self):
        with self.path.open("r+") as file:
            text = self.changed(file.read())
            file.seek(0)
            file.truncate()
            file.write(text)

    def rename_over(self):
        self.path.with_suffix(".tmp").write_text(self.changed(self.path.read_text()))
        os.replace(self.path.with_suffix(".tmp"), self.path)

    def changed(self, seen):
        self.number += 1
        lines = seen.splitlines(keepends=True)
        places = [at for at, line in enumerate(lines) if line.startswith("- ")] or [len(lines)]
        at = self.random.choice(places)
        is_own = "".join(lines[at : at + 1]).startswith("- Agent")
        lines[at : at + is_own] = [f"- Agent {self.number}\n"]
        self.note(seen, "".join(lines))
        return "".join(lines)

    def note(self, before, after):
        self.added += statements(after) - statements(before)
        self.removed += statements(before) - statements(after)


def random_plan(vault, chance):
    draft = Draft(vault.layout, writer_of(vault).read)
    now, whole = draft.version("MEMORY.md"), draft.parsed("MEMORY.md", NOTE.encode())
    entry = chance.choice(now.entries[1:] or now.entries)
    place, kind = Passage("MEMORY.md", entry.line), chance.choice(["delete", "edit", "restore", "restore"])
    if kind == "delete":
        editing.delete(draft, Delete((place,)))
    elif kind == "edit" and entry.text.startswith("- ") and not now.outline.inside(now.position_of(entry.line)):
        editing.edit(draft, Edit(place, f"- Owner {chance.randrange(10**6)}"))
    else:
        wanted = set(chance.sample([at for at, old in enumerate(whole.entries) if "- " in old.text], 4))
        draft.put("MEMORY.md", reinstated(whole, now, Wanted(wanted), ())[0])
    return Plan("Repaired", draft.edits)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("PMM_TEST_SEEDS", "8"))))
def test_no_line_is_lost_doubled_or_moved_under_another_parent(vault, seed):
    chance, path, outcomes = random.Random(seed), vault.write({"MEMORY.md": NOTE}).path / "MEMORY.md", Counter()
    agent = Agent(path, seed)
    if seed % 4 == 3:  # A file with two names is written in place, until the agent renames over it.
        os.link(path, vault.path.parent / "other-name.md")
    with loaded(vault) as workspace:
        writer, log = writer_of(vault_of(workspace)), vault_of(workspace).undo_log
        for _ in range(ROUNDS):
            before, done = statements(path.read_text()), [write for write in log.writes() if not write.is_undone]
            is_undo = bool(done) and chance.random() < 0.4
            plan = None if is_undo else random_plan(vault_of(workspace), chance)
            for edit in plan.edits if plan else [log.record(done[-1].number).edits[0].reverse]:
                was, meant = statements(edit.before.decode()), statements(edit.after.decode())
                moments, is_made = set(chance.sample(range(1, CALLS), chance.randint(1, 4))), False
                agent.begin_round()
                with (
                    suppress(PmmError),
                    at_each_system_call(lambda call, at=moments: call in at and agent.act(), Transaction.run),
                ):
                    is_made = bool(writer.apply(plan) if plan else writer.reverse(None, undo=True))
                agent.finish()
                outcomes[is_made] += 1

                without = set(before + agent.added - agent.removed)
                with_it = (without - set(was - meant) | set(meant - was)) - set(agent.removed)
                allowed = [with_it, without] if agent.may_have_saved_old_text else [with_it if is_made else without]
                after = statements(path.read_text())
                assert (set(after) in allowed, max(after.values(), default=1)) == (True, 1), (after, allowed)
                assert os.listdir(vault.path) == ["MEMORY.md"]
                assert all(
                    line in statements(NOTE)
                    for line in after
                    if "Agent" not in "".join(line) and "Owner" not in "".join(line)
                )
    assert outcomes[True] > outcomes[False]


def appends(path):
    with path.open("a") as file:
        file.write("- Agent\n")


def renames_over(path, old="Drives", new="Sold"):
    path.with_suffix(".tmp").write_text(path.read_text().replace(old, new))
    os.replace(path.with_suffix(".tmp"), path)


def edits_the_same_line(path):
    with path.open("r+") as file:
        text = file.read().replace("Order clay", "Order glaze")
        file.seek(0)
        file.write(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "name", "words"),
    [
        (appends, "b.md", "Agent"),
        (renames_over, "b.md", "Sold"),
        (edits_the_same_line, "b.md", "glaze"),
        (appends, "c.md", "Agent"),
    ],
)
def test_a_save_at_any_moment_is_kept_and_the_repair_is_whole_or_absent(vault, action, name, words):
    before = {"a.md": NOTE, "gone.md": NOTE, "b.md": NOTE, "c.md": NOTE}
    repaired = NOTE.replace("- Order clay\n", "") + "\n## Restored\n\n- Herons nest early\n"
    after = {"a.md": repaired, "gone.md": "", "made.md": NOTE, "b.md": repaired, "c.md": ""}
    edits = [FileEdit(path, *(side.get(path, "").encode() or None for side in (before, after))) for path in after]
    with loaded(vault.write(before)) as workspace:
        for moment in itertools.count(1):
            (vault.write(before).path / "made.md").unlink(missing_ok=True)
            agent, is_made = threading.Thread(target=action, args=[vault.path / name]), False

            def step_in(call, agent=agent, moment=moment):
                if call == moment:
                    agent.start()
                    agent.join(0.03)

            with suppress(PmmError), at_each_system_call(step_in, Transaction._land):
                is_made = bool(writer_of(vault_of(workspace)).apply(Plan("Repaired", tuple(edits))))
            if not agent.ident:
                break
            agent.join()
            found = {path.name: path.read_text() for path in vault.path.iterdir()}
            expected = {path: text for path, text in (after if is_made else before).items() if text}
            theirs = found.pop(name)
            assert found == {path: text for path, text in expected.items() if path != name}
            assert theirs.count(words) == 1 or (is_made and action is edits_the_same_line and theirs == repaired)
            # A save that began before the repair and ended after it undoes it, as one made at any later time would.
            assert ("Herons" in theirs) == (is_made and name == "b.md") or action is renames_over
    assert moment > 20
