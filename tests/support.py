"""Real folders and real repositories for tests to work on."""

import os
import subprocess
import sys
import zlib
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pmm_desktop.changes.change_list import row_of
from pmm_desktop.changes.items import Show, Wanted
from pmm_desktop.repair.purging import purge
from pmm_desktop.repair.text_pattern import TextPattern
from pmm_desktop.service.calls import features
from pmm_desktop.text.parsing.entry import CAPTIONS
from pmm_desktop.workspace import Workspace

REFERENCE = Path(__file__).parents[2] / "shared"
#: For `python -c`.
RUN = "import sys; from pmm_desktop.cli.main import main; sys.exit(main())"
_READING_TRIES = 20

PMM = {
    "memory/config.md": """# PMM Configuration

## Save Cadence

- Mode: prompt

## Recall Beyond Window

<!-- Options: Mode: prompt | auto -->
- Mode: prompt

## Active Files

- decisions.md: active | tail:10
- voices.md: inactive
- diary.md: protected
""",
    "memory/graph.md": """# Graph

## Format

[[Node A]] → relationship → [[Node B]]

---

## Systems

[[Ana]] → owns → [[Kiln]]
- [[Kiln]] -> depends on -> [[Thermocouple]] <!-- [agent:bo] -->
[[PR #30]] → fixes → [[Kiln]]
[[PR #31]] → fixes → [[Glaze]]
""",
    "memory/vectors.md": """# Vectors

[[Kiln]] ↔ [[Oven]] | score: 0.8 | basis: heat
[[Kiln]] ↔ [[Wheel]] | score: 0.4 | basis: studio
Cluster: firing → [[[Glaze]], [[Bisque]]] | theme: heat and clay
""",
    "memory/assets.md": """# Assets

## People

| Name | Role |
|---|---|
| Ana (ana-dev) | Potter |
| | |

## Tools & Systems

| Name | Purpose |
|---|---|
| Kiln | Fires pots |
""",
    "memory/decisions.md": """# Decisions

## Format

**[Date] — [Decision]**

---

**2026-03-16 — Fire the Kiln at night** [user:ana]
Context: Power is cheaper, so we don't fire by day.

**2026-03-18 — Ship v1.6.0 of the C++ controller** [agent:bo]
Context: status: done. The café in Москва wanted 陶瓷杯子.
""",
    "memory/timeline.md": """# Timeline

**2026-03-15** — Bought an Oven for drying
**2026-03-17** — The Thermocouple broke in production
""",
    "memory/lessons.md": "# Lessons\n\n**2026-03-17 — Stoneware cracks when it cools fast**\nOpen the lid slowly.\n",
    "memory/processes.md": "# Processes\n\n## Loading\n*Established: 2026-03-15*\n\nBisque ware goes in first.\n",
    "memory/taxonomies.md": "## Clays\n\n| Term | Use |\n|---|---|\n| Porcelain | Cups |\n| Stoneware | Jugs |\n",
    "memory/voices.md": "# Voices\n\n- Speak like a lighthouse keeper.\n",
}

HOUSEHOLD = {
    "MEMORY.md": "## Health\n\n- Ana is allergic to peanuts and shellfish\n\n## Money\n\n- Rent is due on the third\n",
    "garden.md": "## Beds\n\n- The tomatoes need stakes\n\n## Shed\n\n- The mower wants a new blade\n",
    "car.md": "## Tyres\n\n- Winter ones go on in November\n\n## Papers\n\n- They are in the glove box\n",
}
#: It has no word of its answer in `HOUSEHOLD`.
PARAPHRASE = "which foods must she avoid eating"


#: Ways in which one text is saved.
SAVED = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode(),
    "Notepad": lambda text: text.replace("\n", "\r\n").removesuffix("\r\n").encode("utf-8-sig"),
    "no last line end": lambda text: text.removesuffix("\n").encode(),
}
#: Made up, and in pieces so that no scanner takes this file for a leak.
KEY = "sk-" + "Qm7Zx2Lp9Vt4" + "Rb8Kd3Wn6Hs1Jc5Fy0Ga"
_APPEND = """
import itertools, select, sys
for number in itertools.count():
    with open(sys.argv[1], "ab") as file:
        file.write(b"- Appended %d" % number + bytes.fromhex(sys.argv[2]))
    print(number, flush=True)
    if select.select([sys.stdin], [], [], float(sys.argv[3]))[0]:
        break
"""


def first_result(pmm, vault, query):
    return pmm.json("query", vault, query)["results"][0]["text"]


class Folder:
    def __init__(self, path):
        self.path = path.resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        self._commits = 0

    def __fspath__(self):
        return str(self.path)

    def write(self, files):
        """Text, bytes, or None to delete."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def text(self, name):
        return (self.path / name).read_text("utf-8")

    def data(self, name):
        return (self.path / name).read_bytes()

    def edit(self, name, old, new):
        assert old in self.text(name)
        return self.write({name: self.text(name).replace(old, new)})

    def append(self, name, text):
        """Not by writing it anew, for then a watcher might see it empty."""
        with (self.path / name).open("ab") as file:
            file.write(text.encode())
        return self

    def age(self):
        """Make the files old enough for their stamps to be trusted."""
        for file in self.path.rglob("*.md"):
            os.utime(file, (1_700_000_000, 1_700_000_000))
        return self

    def git(self, *arguments, check=True, **environment):
        # By default, each commit starts one more process, to see whether the repository needs packing.
        options = ["-c", "user.name=Bo", "-c", "user.email=bo@example.org", "-c", "maintenance.auto=false"]
        command = ["git", "-C", self.path, *options, *arguments]
        done = subprocess.run(command, check=check, capture_output=True, env=os.environ | environment)
        return done.stdout.decode().strip()

    def commit(self, files=None, message="save", when=None):
        if not (self.path / ".git").exists():
            self.git("init", "-b", "main")
        self.write(files or {})
        self._commits += 1
        when = when or f"2026-04-01T10:{self._commits:02}:00+00:00"
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message, GIT_AUTHOR_DATE=when, GIT_COMMITTER_DATE=when)
        return self.git("rev-parse", "HEAD")


@contextmanager
def loaded(folder):
    with closing(Workspace(Path(folder))) as workspace:
        list(workspace.load(changes=True))
        yield workspace


def call(workspace, feature, *arguments, **keywords):
    """Call a feature on a workspace's vault, as the window's worker does."""
    return workspace._loader.run(feature, *arguments, **keywords)


def vault_of(workspace):
    return workspace._loader.vault


def problems_of(workspace):
    return workspace._loader.problems


def history_items(workspace, show=Show.ALL, **wanted):
    """The rows of the window's History."""
    return call(workspace, features.changes.of_vault.history, Wanted(show, **wanted)).items


def inbox_losses(workspace):
    """The rows of the window's Inbox that are about lost text."""
    return [
        finding
        for finding in call(workspace, features.findings.inbox.inbox).findings
        if finding.rule in ("lost", "deleted", "size-change")
    ]


def forgotten_rows(workspace, search=""):
    """A row for each removal that History's Removed filter offers to restore, newest first. Headings are left out."""
    items = history_items(workspace, Show.REMOVED, words=search)
    changes = vault_of(workspace).change_log.with_ids([change for item in items for change in item.undoable])
    order = {revision: at for at, revision in enumerate(dict.fromkeys(change.revision.id for change in changes))}
    changes.sort(key=lambda change: (change.expected, -order[change.revision.id], change.file, change.record.line))
    return [row_of(change) for change in changes if change.record.entry_kind not in CAPTIONS]


def announced_losses(workspace):
    """The lost lines that the Inbox, the banner and a notification tell of."""
    ids = [change for finding in inbox_losses(workspace) for change in finding.changes]
    return [
        change for change in vault_of(workspace).change_log.with_ids(ids) if change.record.entry_kind not in CAPTIONS
    ]


def purge_leaving_notes(workspace, text):
    """Forget a text as release 1.0 did, which left it in the notes."""
    planned = workspace.plan_forgetting(text)
    spellings = [*(copy.text for copy in planned.copies), *planned.spellings_in_git, planned.text]
    purge(workspace._loader, TextPattern(planned.text), spellings, is_still_read=True)


def look(workspace):
    """What the window does after each change."""
    list(workspace.load(changes=True, snapshot=True))


def forgotten(folder):
    with loaded(folder) as workspace:
        return [row.place.text for row in forgotten_rows(workspace) if not row.expected]


def repair(folder, wanted):
    with loaded(folder) as workspace:
        return workspace.apply(workspace.plan(wanted))


def findings_of(pmm, folder, rule):
    return [finding for finding in pmm.json("check", folder)["findings"] if finding["rule"] == rule]


@contextmanager
def appending(path, line_end=b"\n", pause=0.002):
    """Another process adds lines to a file. Afterwards, the bytearray has all that it wrote."""
    command = [sys.executable, "-c", _APPEND, path, line_end.hex(), str(pause)]
    written = bytearray()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        first = process.stdout.readline()
        try:
            yield written
        finally:
            numbers = (first + process.communicate(b"stop")[0]).split()
    written += b"".join(b"- Appended " + number + line_end for number in numbers)


def nodes_of(graph):
    return {node["id"]: node for node in graph["nodes"]}


def edges_of(graph, kind):
    return {(edge["source"], edge["target"]) for edge in graph["edges"] if edge["type"] == kind}


def stored_bytes(home):
    """Everything that the app has written, with git's compression undone.

    While the app runs, a temporary file or an index's log can go between being listed and being read. Its text has
    then moved to another file, which may have been read already, so all are read again.
    """
    for _ in range(_READING_TRIES - 1):
        with suppress(FileNotFoundError):
            return _read_stored(home)
    return _read_stored(home)


def _read_stored(home):
    files = [path for path in home.rglob("*") if path.is_file()]
    loose = {file for file in files if file.parts[-3] == "objects" and len(file.parent.name) == 2}
    stored = [zlib.decompress(file.read_bytes()) if file in loose else file.read_bytes() for file in files]
    for store in {file.parents[2] for file in files if file.suffix == ".pack"}:
        command = ["git", "--git-dir", store, "cat-file", "--batch-all-objects", "--batch"]
        stored.append(subprocess.run(command, capture_output=True).stdout)
    return b"".join(stored)
