"""Run as a program: kill a write before each of its calls to the system in turn, and print what the next start left.

It forks for each, so that Python and the vault are loaded once.
"""

import itertools
import json
import os
import shutil
import signal
import sys
from pathlib import Path

from pmm_desktop.repair.repairs import Plan
from pmm_desktop.repair.transaction import Transaction
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.service.opening import open_vault
from pmm_desktop.storage.undo_log import FileEdit
from tests.repair.interrupting import at_each_system_call

LONG = "".join(f"- Pot {number}\n" for number in range(300))
BEFORE = {"a.md": f"- Stays\n- Goes\n{LONG}", "linked.md": f"- Stays\n- Goes\n{LONG}", "deleted.md": "- Goes\n"}
AFTER = {"a.md": f"- Stays\n{LONG}", "linked.md": f"- Stays\n{LONG}", "new/made.md": "- Comes\n"}
APPENDED = "- Written after the kill\n"


def files_in(root):
    return {path.relative_to(root).as_posix(): path.read_text() for path in root.rglob("*") if path.is_file()}


def set_up(root):
    for child in root.iterdir():
        shutil.rmtree(child) if child.is_dir() else child.unlink()
    for name, text in BEFORE.items():
        (root / name).write_text(text)
    (root.parent / "other-name.md").unlink(missing_ok=True)
    os.link(root / "linked.md", root.parent / "other-name.md")


def was_killed(work, inside, moment):
    if not (child := os.fork()):
        with at_each_system_call(lambda call: call == moment and os.kill(os.getpid(), signal.SIGKILL), inside):
            work()
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def main(root, agent_appends):
    set_up(root)
    vault = open_vault(root).vault
    writer = writer_of(vault)
    edits = [
        FileEdit(name, *(side.get(name, "").encode() or None for side in (BEFORE, AFTER))) for name in BEFORE | AFTER
    ]
    for moment in itertools.count(1):
        set_up(root)
        vault.undo_log.erase()
        if not was_killed(lambda: writer.apply(Plan("Repaired", tuple(edits))), Transaction.run, moment):
            return
        for name in ("a.md", "linked.md") if agent_appends else ():
            with (root / name).open("a") as file:
                file.write(APPENDED)
        was_killed(writer.recover, Transaction.resume, moment % 30)  # The next start may be killed too.
        writer.recover()
        print(json.dumps([files_in(root), len(vault.undo_log.writes()), (root / "new").exists()]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] == "appends")
