import gc
import json
import random
import sys

import msgspec
import pytest

from pmm_desktop.changes.items import Show
from pmm_desktop.graph.scene.views import AttentionView, MemoryView
from pmm_desktop.history import revision_log
from pmm_desktop.service.calls import features
from tests.support import announced_losses, call, history_items, loaded

pytestmark = pytest.mark.slow

PATHS = [
    "MEMORY.md",
    "a.md",
    "x/a.md",
    "Kiln.md",
    "memory/2026-03-01.md",
    "memory/2026-03-02.md",
    "memory/graph.md",
    "memory/decisions.md",
]
LINES = [
    "[[A]] → r → [[Kiln]]",
    "[[a]] → r → [[B]]",
    "- see a.md and MEMORY.md",
    "[[x/a]] [[Idea]] clay",
    "**2026-03-20 — Buy a Kiln**",
    "## Clay",
    "",
]


def refresh(workspace):
    list(workspace.load(changes=True))


def everything(workspace):
    return (
        json.loads(workspace.graph_json()) | {"metadata": None},
        workspace.subjects(),
        msgspec.json.encode(call(workspace, features.graph.scene.of_vault.scene, AttentionView())),
        [workspace.ask(query, None, True) for query in ("kiln", "clay idea deep", "in MEMORY.md.")],
        call(workspace, features.findings.of_vault.checkup),
        call(workspace, features.findings.inbox.inbox),
        history_items(workspace),
        history_items(workspace, Show.REMOVED),
        workspace.digest_json(),
        workspace.changes_json(),
        announced_losses(workspace),
    )


@pytest.mark.parametrize("seed", range(6))
def test_incremental_and_cached_results_equal_a_fresh_build(pottery, monkeypatch, tmp_path, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(revision_log, "_COMMITS_TO_A_CHECKPOINT", 1 + seed % 3)
    pottery.commit({"memory/2026-03-03.md": "x", "x/MEMORY.md": ""})
    with loaded(pottery) as workspace:
        for turn in range(25):
            path, roll = chance.choice(PATHS), chance.random()
            if roll < 0.55:
                pottery.write({path: "\n".join(chance.choices(LINES, k=chance.randrange(6)))})
            elif roll < 0.7 and (pottery.path / path).exists():
                pottery.write({path: None})
            elif roll < 0.9:
                pottery.commit()
            else:
                pottery.git("reset", chance.choice(["--hard", "--soft"]), "HEAD~1", check=False)
            refresh(workspace)
            with loaded(pottery) as cached:
                from_cache = everything(cached)
            with monkeypatch.context() as patch:
                patch.setenv("PMM_DESKTOP_HOME", str(tmp_path / f"fresh{turn}"))
                with loaded(pottery) as fresh:
                    assert everything(workspace) == from_cache == everything(fresh)


def test_two_thousand_refreshes_leave_memory_flat(pottery):
    pottery.commit()
    with loaded(pottery) as workspace:
        blocks = []
        for turn in range(2000):
            pottery.write({"memory/memory.md": f"- Firing number {turn} used the [[Kiln]]\n"})
            refresh(workspace)
            call(workspace, features.graph.scene.of_vault.scene, MemoryView())
            workspace.ask("kiln", 5, False)
            if turn in (499, 1999):
                gc.collect()
                blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 1500
