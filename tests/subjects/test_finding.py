from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmm_desktop.problems import Stage
from pmm_desktop.service.calls import features
from pmm_desktop.service.opening import open_vault
from pmm_desktop.subjects import of_vault
from pmm_desktop.text.words import segment
from tests.subjects.workshop import GUIDE, KILN, commit_workshop, write_workshop
from tests.support import Folder, call, loaded, stored_bytes


def subjects(pmm, vault):
    return {row["name"]: row for row in pmm.json("subjects", vault)["subjects"]}


def kinds(pmm, vault):
    return {name: row["kind"] for name, row in subjects(pmm, vault).items()}


def journals(*texts):
    return {f"memory/2026-03-{day:02}.md": text for day, text in enumerate(texts, 1)}


def test_a_workspace_by_hand(pmm, vault):
    found = subjects(pmm, write_workshop(vault))
    assert {name: row["kind"] for name, row in found.items() if row["kind"] != "tool"} == {
        "Solar Kiln": "project",
        "Field Guide": "project",
        "Ana Reyes": "person",
    }
    assert (next(iter(found)), found["Telegram"]["kind"]) == ("Solar Kiln", "tool")
    assert found["Solar Kiln"] == {
        "name": "Solar Kiln",
        "kind": "project",
        "aliases": [],
        "files": [KILN, "projects/solar-kiln/mirrors.md", "notes/cracks.md"],
        "days": 4,
        "first": "2026-03-02",
        "last": "2026-04-21",
    }
    assert (found["Ana Reyes"]["aliases"], found["Ana Reyes"]["days"]) == (["Ana"], 5)


def test_other_line_ends_give_the_same(pmm, vault):
    clean = subjects(pmm, write_workshop(vault))
    for file in vault.path.rglob("*.md"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert subjects(pmm, vault) == clean


def test_a_scheduled_jobs_reports_are_no_project(pmm, vault):
    reports = {f"reports/2026-03-{day:02}-quota-sweep.md": f"# Quota Sweep\n\n{day} GB.\n" for day in range(1, 25)}
    assert kinds(pmm, write_workshop(vault).write(reports))["Quota Sweep"] == "topic"
    assert [row["phrase"] for row in pmm.json("emerging", vault)["emerging"]] == ["Solar Kiln", "Field Guide"]


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (
            [
                "## オーケストレーターの設計\n\n今日はオーケストレーターの設計を行った。確認した。",
                "## オーケストレーター\n\n昨日のオーケストレーターを修正しました。確認した。",
                "土曜日にオーケストレーターをテストした。問題はなかった。",
            ],
            "オーケストレーター",
        ),
        (
            [
                "## 陶芸教室予約\n\n今日は陶芸教室予約の画面を作った。",
                "## 陶芸教室予約のテスト\n\nみんなで陶芸教室予約を試した。",
                "土曜日に陶芸教室予約を公開しました。",
            ],
            "陶芸教室予約",
        ),
        (
            [
                "## 陶瓷商店\n\n今天設計了陶瓷商店的首頁，系統狀態正常。",
                "## 系統狀態\n\n我們給陶瓷商店加了支付，並且檢查了系統。",
                "## 檢查報告\n\n星期六朋友喜歡陶瓷商店，報告的問題已經確認。",
            ],
            "陶瓷商店",
        ),
        (
            [
                "## Samstag\n\nDie Frage ist, ob der Glasurrechner stimmt. Die Antwort kommt am Samstag.",
                "## Glasurrechner\n\nEine Frage zum Glasurrechner, und die Antwort darauf ist am Samstag da.",
                "## Samstag\n\nWir haben den Glasurrechner im März gezeigt. Auf die Frage gab es eine Antwort.",
            ],
            "Glasurrechner",
        ),
        (
            [
                "## Суббота\n\nСегодня мы начали Гончарбот, и это был вопрос на весь день.",
                "## Гончарбот\n\nВ субботу Гончарбот ответил на вопрос, но не на все.",
                "## Суббота\n\nТеперь Гончарбот работает, и вопрос о нём закрыт.",
            ],
            "Гончарбот",
        ),
        (
            [
                "## Sábado\n\nEmpezamos el Horno Solar con una pregunta. The Horno Solar needs glass.",
                "## Horno Solar\n\nEl sábado probamos el Horno Solar y la pregunta sigue.",
                "## Sábado\n\nUna nube tapó el Horno Solar en marzo, que es la pregunta.",
            ],
            "Horno Solar",
        ),
    ],
    ids=["katakana", "kanji", "traditional", "german", "russian", "mixed"],
)
def test_no_weekday_fragment_or_common_noun_in_any_language(pmm, vault, texts, name):
    assert list(subjects(pmm, vault.write(journals(*texts)))) == [name]


def test_japanese_is_divided_into_words_and_katakana_is_left_whole():
    assert segment("リファクタリングの設計を確認") == ["リファクタリング", "の", "設計", "を", "確認"]


def test_only_two_ordinary_words_come_before_the_names(pmm, vault):
    notes = {f"{folder}/{n}.md": "x" for folder in ("garden", "kitchen", "wedding") for n in range(20)}
    found = list(subjects(pmm, vault.write(notes | {"glazecalc/1.md": "x"})))
    assert (len(found), found.index("glazecalc")) == (4, 2)


def test_a_folder_with_no_journals_has_subjects(pmm, vault):
    notes = {
        "project_quillbase_migration.md": "We move Quillbase to the new host.",
        "project_quillbase_backups.md": "Every night Quillbase is dumped.",
        "reference_quillbase_schema.md": "The tables of Quillbase.",
        "feedback_short_answers.md": "Be brief.",
    }
    index = "".join(f"- [{name}]({name})\n" for name in notes)
    found = subjects(pmm, vault.write(notes | {"MEMORY.md": index}))
    assert [name.lower() for name in found] == ["quillbase"]
    [row] = found.values()
    assert (row["kind"], sorted(row["files"]), row["days"], row["first"]) == ("topic", sorted(notes)[1:], 0, None)


@pytest.mark.parametrize(
    "declaring",
    [
        {"people/Wim.md": "Supplies the clay."},
        {"wim.md": "---\ntype: person\n---\n\n# Wim\n"},
        {"MEMORY.md": "## Wichtige Personen\n\n- **Wim**: liefert den Ton\n"},
        {"MEMORY.md": "## People\n\n| Name | Role |\n|---|---|\n| Wim | Clay |\n"},
    ],
)
def test_people_as_vaults_list_them(pmm, vault, declaring):
    vault.write(journals("Called Wim for clay.", "Paid Wim in cash.", "Met Wim again.") | declaring)
    assert kinds(pmm, vault)["Wim"] == "person"


def test_commits_give_days_and_their_authors_are_people(pmm, vault):
    for day in (1, 2, 3):
        notes = {f"glazecalc/step{day}.md": f"Talked it over with Wim, part {'abc'[day - 1]}.", "MEMORY.md": "Ask Wim."}
        vault.commit(notes, when=f"2026-03-0{day}T12:00:00Z")
        vault.git("commit", "--amend", "--no-edit", "--author", "Wim Bakker <wim@example.org>")
    found = subjects(pmm, vault)
    assert (found["glazecalc"]["kind"], found["glazecalc"]["days"], found["Wim"]["kind"]) == ("project", 3, "person")


def test_a_prefix_on_most_commits_gives_no_days(pmm, vault):
    write_workshop(vault).commit(when="2026-03-02T12:00:00Z")
    for day in range(10, 22):
        vault.commit({"notes/shopping.md": str(day)}, f"field-guide: save {day}", f"2026-05-{day}T12:00:00Z")
    assert subjects(pmm, vault)["Field Guide"]["last"] == "2026-04-27"


def test_pmms_own_clusters_people_and_tools(pmm, pottery):
    assert kinds(pmm, pottery) == {"firing": "topic", "Kiln": "tool", "Ana": "person"}
    assert [cluster["name"] for cluster in pmm.json("graph", pottery)["clusters"]] == ["firing"]


def test_the_graph_has_them_as_clusters(pmm, vault):
    graph = pmm.json("graph", commit_workshop(vault))
    assert graph["clusters"][1] == {
        "name": "Field Guide",
        "members": ["field-guide/clays.md", GUIDE],
        "theme": "project",
    }
    assert next(node["clusters"] for node in graph["nodes"] if node["id"] == KILN) == ["Solar Kiln"]
    assert len(pmm.json("graph", vault, "--scope", "clusters")["nodes"]) == 5
    assert [cluster["name"] for cluster in pmm.json("graph", vault, "--at", "HEAD~4")["clusters"]] == ["Solar Kiln"]


def test_the_attention_map_has_them_and_a_stock_project_takes_only_the_rest(pmm, vault):
    write_workshop(vault).append("memory/2026-03-03.md", "\nAn email, an email and an email.\n")
    report = pmm.json("attention", vault.write({"memory/2026-05-01.md": "Cleared the inbox, and sent an email."}))
    assert {project["label"]: [s["date"][5:] for s in project["sessions"]] for project in report["projects"]} == {
        "Solar Kiln": ["03-02", "03-03", "03-09"],
        "Field Guide": ["04-20", "04-21", "04-27"],
        "Mail + Calendar": ["05-01"],
    }
    nodes = {node["id"]: (node["group"], node["subject"]) for node in report["nodes"]}
    assert (nodes[GUIDE], nodes["notes/shopping.md"], nodes["MEMORY.md"]) == (
        ("general", "Field Guide"),
        ("general", None),
        ("core", None),
    )


def test_they_are_kept_in_the_index_and_follow_a_save(pmm, vault, monkeypatch):
    before = subjects(pmm, write_workshop(vault))
    with monkeypatch.context() as patch:
        patch.setattr(of_vault, "discover", None)
        patch.setattr(of_vault, "locate", None)
        assert subjects(pmm, vault) == before
    assert subjects(pmm, vault.write({"memory/2026-05-01.md": "Sold a Field Guide."}))["Field Guide"]["days"] == 4


def test_a_worker_has_the_last_ones_at_once_and_renews_them_when_asked(pmm, vault):
    subjects(pmm, write_workshop(vault))
    vault.write({"memory/2026-05-01.md": "Sold a Field Guide.", GUIDE: None})
    with closing(open_vault(vault.path, is_live=True)) as loader:
        list(loader.load(Stage.HISTORY))
        assert loader.run(features.reader.by_subject.subject_page, "Field Guide").subject.days == 3
        loader.run(features.subjects.of_vault.find_subjects)
        assert loader.run(features.reader.by_subject.subject_page, "Field Guide").subject.days == 4


def test_a_protected_file_names_no_subject(pmm, vault, home):
    write_workshop(vault).write(
        {"secrets.md": "# Zanzibarite\n\n## Zanzibarite\n\nThe Solar Kiln code is Zanzibarite."}
    )
    assert "Zanzibarite" not in pmm("subjects", vault).stdout + pmm("subjects", vault, "solar kiln").stdout
    assert b"anzibarite" not in stored_bytes(home)


PIECES = st.sampled_from(
    [
        *"#|-*>[]`_ .:・ーé1",
        "\n",
        "\n## ",
        "## People\n- ",
        "[[",
        "]]",
        "Kiln ",
        "the-",
        "Plan B",
        "陶芸",
        "のテスト",
        "系統",
        "किला",
    ]
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(st.lists(PIECES, max_size=40).map("".join), min_size=2, max_size=2))
def test_any_text_gives_subjects_with_pages(tmp_path_factory, texts):
    one, other = texts
    notes = journals(one, other, one + other) | {
        "MEMORY.md": one,
        "USER.md": f"Name: {other}",
        "projects/-/_.md": other,
    }
    with loaded(Folder(tmp_path_factory.mktemp("any")).write(notes)) as workspace:
        for subject in workspace.subjects():
            assert subject.id
            assert call(workspace, features.reader.by_subject.subject_page, subject.name).subject.name == subject.name


def test_an_empty_vault_says_so(pmm, vault):
    assert pmm.json("subjects", vault) == {"subjects": []}
    assert pmm("subjects", vault).stdout.startswith("No subject was found.")


def test_the_pattern_of_a_date_is_no_subject(pmm, vault):
    days = journals(*(f"## YYYY-MM-DD\n\nNamed note {n} for YYYY-MM-DD, and fired the Solar Kiln." for n in "abcdef"))
    vault.write({**days, "MEMORY.md": "## YYYY-MM-DD\n\n- Use YYYY-MM-DD\n\n## Solar Kiln\n\n- It is on the roof\n"})
    assert [name for name in subjects(pmm, vault) if "YY" in name or "Kiln" in name] == ["Solar Kiln"]
