import os

import pytest

from pmm_desktop.files.settings import FILE_NAME, read_settings

HEADER = (
    "- **Session Key**: agent:main:main\n- **Source**: telegram\n\nRead the heartbeat file and follow it strictly.\n\n"
)
ENGLISH = [
    "Sketched the Solar Kiln with Ana",
    "Ordered mirrors for our Solar Kiln",
    "A cloud ruined the Solar Kiln test",
]


def write_days(vault, texts):
    return vault.write(
        {f"memory/2026-03-0{day}.md": f"{HEADER}## Summary\n\n{text}.\n" for day, text in enumerate(texts, 1)}
    )


def phrases(pmm, vault):
    return [row["phrase"] for row in pmm.json("emerging", vault)["emerging"]]


@pytest.mark.parametrize(
    ("texts", "phrase"),
    [
        (ENGLISH, "Solar Kiln"),
        (["We began Glazely today", "Shipped a bit of Glazely", "Users like Glazely"], "Glazely"),
        (["今天设计了陶瓷商店的首页", "我们给陶瓷商店加了支付", "朋友喜欢陶瓷商店"], "陶瓷商店"),
        (
            [
                "Wir haben mit der Töpferscheibe begonnen",
                "Die Töpferscheibe ist nicht da",
                "Ich mag die Töpferscheibe und er auch",
            ],
            "Töpferscheibe",
        ),
    ],
)
def test_the_project_comes_before_the_boilerplate(pmm, vault, texts, phrase):
    found = phrases(pmm, write_days(vault, texts))
    assert found[0] == phrase
    assert not {"session key", "agent main", "der", "die"} & {other.lower() for other in found}


def test_days_count_not_journals_and_the_threshold_is_tunable(pmm, vault):
    write_days(vault, ENGLISH[:2]).write({"memory/2026-03-02-late.md": ENGLISH[2], "solar-kiln/plan.md": ""})
    assert phrases(pmm, vault) == []
    vault.write({FILE_NAME: "[emerging]\nmin_days = 2\n"})
    assert pmm.json("emerging", vault, "--limit", "1")["emerging"] == [
        {"phrase": "Solar Kiln", "journals": 3, "days": 2, "files": ["solar-kiln/plan.md"]}
    ]


def test_a_filed_project_emerges_with_no_days_at_all(pmm, vault):
    notes = [f"projects/solar-kiln/{name}.md" for name in ("glass", "mirrors", "roof")]
    assert pmm.json("emerging", vault.write(dict.fromkeys(notes, "text")))["emerging"] == [
        {"phrase": "solar-kiln", "journals": 0, "days": 0, "files": notes}
    ]


def test_promotion(pmm, vault):
    write_days(vault, ENGLISH).write({"projects/solar-kiln/plan.md": "", "other.md": ""})
    assert "only 3 sessions" in pmm("promote", vault, "solar kiln", "--name", "Sun Oven").stderr
    assert read_settings(vault.path).pockets[0].patterns == ("projects/solar-kiln/",)
    assert "Solar Kiln" not in phrases(pmm, vault)
    report = pmm.json("attention", vault)
    assert [node["id"] for node in report["nodes"] if node["group"] == "sun-oven"] == ["projects/solar-kiln/plan.md"]
    assert [(project["label"], project["sessionCount"]) for project in report["projects"]] == [("Sun Oven", 3)]
    assert "already a pocket" in pmm("promote", vault, "solar kiln", "--name", "sun oven").stderr
    assert "in no journal" in pmm("promote", vault, "moon base").stderr


def test_a_read_only_vault_gets_a_clear_message(pmm, vault, monkeypatch):
    write_days(vault, ENGLISH).write({FILE_NAME: ""})
    (vault.path / FILE_NAME).chmod(0o444)
    if os.access(vault.path / FILE_NAME, os.W_OK):  # Root may write anything.
        monkeypatch.setattr(os, "access", lambda *_: False)
    done = pmm("promote", vault, "solar kiln")
    assert (done.returncode, "read-only" in done.stderr, vault.text(FILE_NAME)) == (2, True, "")
