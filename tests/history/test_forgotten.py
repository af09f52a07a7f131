"""Random work on a vault, against a model: what was seen and is now nowhere is in Forgotten, and nothing else is."""

import random

import pytest

from tests.support import forgotten, forgotten_rows, loaded, look

PATHS = ["MEMORY.md", "a.md", "b.md", "notes/c.md", "notes/d.md"]


class Play:
    """Every fact is a line of words of its own. An edit changes its last word, so its first tells which fact it is."""

    def __init__(self, vault, seed):
        self.vault, self.chance = vault, random.Random(seed)
        self.on_disk, self.lost = set(), set()
        self.branches = 0

    def word(self):
        return "".join(self.chance.choices("bcdfghjklmnpqrstvwxz", k=7))

    def files(self):
        return {path: self.vault.text(path).splitlines() for path in PATHS if (self.vault.path / path).exists()}

    def save(self, path, lines):
        self.vault.write({path: "".join(f"{line}\n" for line in lines)})

    def take_line(self):
        """Remove a line, if there is one, and return it with its file."""
        if filled := [(path, lines) for path, lines in self.files().items() if lines]:
            path, lines = self.chance.choice(filled)
            line = lines.pop(self.chance.randrange(len(lines)))
            self.save(path, lines)
            return path, line
        return None

    def put_line(self, line, path=None):
        path = path or self.chance.choice(PATHS)
        lines = self.files().get(path, [])
        lines.insert(self.chance.randint(0, len(lines)), line)
        self.save(path, lines)

    def add(self):
        self.put_line("- " + " ".join(self.word() for _ in range(8)))

    def delete(self):
        self.take_line()

    def edit(self):
        if taken := self.take_line():
            self.put_line(f"{taken[1].rpartition(' ')[0]} {self.word()}", taken[0])

    def move(self):
        if taken := self.take_line():
            self.put_line(taken[1])

    def rename(self):
        files = self.files()
        if files and (free := [path for path in PATHS if path not in files]):
            path = self.chance.choice(list(files))
            self.save(self.chance.choice(free), files[path])
            self.vault.write({path: None})

    def delete_file(self):
        if files := self.files():
            self.vault.write({self.chance.choice(list(files)): None})

    def commit(self):
        self.vault.commit(when="2026-04-01T10:00:00Z")

    def reset(self):
        self.vault.git("reset", self.chance.choice(["--hard", "--hard", "--soft"]), "HEAD~1", check=False)

    def merge(self, see):
        """Work on a branch, and merge it with its side of each conflict dropped, or with all of it dropped."""
        self.commit()
        self.branches += 1
        self.vault.git("checkout", "-b", branch := f"side{self.branches}")
        for _ in range(2):
            self.add()
            self.commit()
            see()
        self.vault.git("checkout", "main")
        see()
        self.add()
        self.commit()
        see()
        how = self.chance.choice([["-X", "ours"], ["-s", "ours"]])
        self.vault.git("merge", "--no-ff", "-m", "merge", *how, branch)
        see()
        if self.chance.random() < 0.7:
            self.vault.git("branch", "-D", branch)

    def expected(self):
        """Bring the model up to date with the disk, and return what should be forgotten."""
        now = {line for lines in self.files().values() for line in lines}
        facts = {line.split()[1] for line in now}
        for line in self.on_disk - now:
            (self.lost.discard if line.split()[1] in facts else self.lost.add)(line)
        self.on_disk = now
        return self.lost - now

    def on_branches(self):
        """At the tip of any but the one that is checked out."""
        others = [
            line[2:]
            for line in self.vault.git("branch", "--format=>%(HEAD)%(refname:short)").split("\n")
            if line[1] != "*"
        ]
        return set(self.vault.git("grep", "-h", "", *others, check=False).splitlines()) if others else set()


@pytest.mark.slow
@pytest.mark.parametrize("has_git", [True, False], ids=["git", "snapshots"])
@pytest.mark.parametrize("seed", range(8))
def test_what_was_seen_and_is_now_nowhere_and_nothing_else(vault, seed, has_git):
    play = Play(vault.write({"keep.md": "# Kept\n"}), seed)
    moves = [play.add] * 4 + [play.delete, play.edit, play.edit, play.move, play.rename, play.delete_file]
    if has_git:
        play.commit()
        moves += [play.commit] * 3 + [play.reset, play.reset, lambda: play.merge(see)]
    with loaded(vault) as workspace:

        def see():
            look(workspace)
            expected = play.expected()
            found = [row.place.text for row in forgotten_rows(workspace)]
            # Text that main's own commits lost is lost, whether or not an old branch has it too.
            assert expected - (play.on_branches() if has_git else set()) <= set(found) <= expected
            assert len(found) == len(set(found))
            return found

        for _ in range(40):
            play.chance.choice(moves)()
            see()
        if has_git:
            for branch in range(play.branches):
                vault.git("branch", "-D", f"side{branch + 1}", check=False)
        assert set(see()) == play.expected() == set(forgotten(vault))
