"""What a mask changes, and what it leaves."""

import json
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from pmm_desktop.credentials.mask import BY_SIGHT, Mask
from pmm_desktop.credentials.scanner import secrets_in
from pmm_desktop.graph.model import NodeType
from pmm_desktop.problems import Problem
from pmm_desktop.service.calls import features
from pmm_desktop.subjects.model import key_of
from pmm_desktop.text.markup import plain
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.workspace import Workspace
from tests.support import KEY, call, loaded, vault_of

PASSWORD = "Target&" + "Lake42"
#: With no label beside it, nothing shows it to be a password.
BARE = "Kx83nW" + "q1pL"


def mask_for(text):
    secrets = secrets_in([text])[0]
    assert secrets
    return Mask(secrets)


@pytest.mark.parametrize("value", [KEY, PASSWORD, "Gt5**yU" + "e27kM!", "Ромашка-2024", "walrus anchor tulip seven"])
def test_a_value_is_masked_after_it_was_cut_or_lost_its_markup(value):
    mask = mask_for(f'passphrase: "{value}"')
    assert mask.text(f"Use {value} now") == "Use [credential 1] now"
    assert mask.text(plain(f"Use `{value}` now")) == "Use [credential 1] now"
    assert mask.text(f"subject:{key_of(value)}") == "subject:[credential 1]"
    for most in range(12, len(value) + 4):
        assert mask.text(shorten(f"Use {value} now", most)).rstrip("…&*- ") == "Use [credential 1]"
    assert mask.text(f"Use…{value[-8:]} now").replace(" ", "") == "Use…[credential1]now"


@pytest.mark.parametrize(
    ("note", "text"),
    [
        (f"password: {PASSWORD}", "The target is a lake, 42 km off. Target: none"),
        ("password: Administrator99!", "Ask the Administrator"),
        ("password: Summer2026", "In summer 2026"),
        ("password: tulipfield", "A tulip field"),
        ("password: sunshine", "Dry the pots in sunshine"),
        ("user: kilnworks\npassword: kilnworks", "Work on kilnworks/shop"),
        ("PIN: 2026", "On 2026-03-01, and in 2026"),
        ("PIN: 7391", "Commit a7391bc made 17391 pots, or 1.7391 each"),
        ("passphrase: walrus anchor tulip seven", "Seven boats lie at anchor"),
    ],
)
def test_only_the_credential_is_changed(note, text):
    mask = mask_for(note)
    assert (mask.text(text), mask.text(note).endswith(": [credential 1]")) == (text, True)


@pytest.mark.parametrize("value", ["Zp8@rT5" + "#kw2", "#Zp8/rT5" + "kw!", "Ромашка-2024", "two walruses, 9"])
def test_a_url_encoded_copy_is_masked(value):
    mask = mask_for(f'password: "{value}"')
    for copy in (quote(value), quote_plus(value), quote(value, safe="!")):
        assert mask.text(f"/?a=5%25&b={copy}&c=1") == "/?a=5%25&b=[credential 1]&c=1"


def test_a_password_that_was_found_in_a_url_is_masked_where_it_is_not_encoded():
    mask = mask_for(f"postgres://ana:{quote(PASSWORD)}@db/shop")
    assert mask.text(f"Try {PASSWORD}") == "Try [credential 1]"


def test_an_ordinary_word_is_masked_in_its_row_without_the_tables_head():
    mask = mask_for("| Host | Password |\n|---|---|\n| Kiln | sunshine |")
    assert mask.text("Kiln · sunshine. We like sunshine") == "Kiln · [credential 1]. We like sunshine"


def test_values_of_every_type_are_masked_and_keep_their_types():
    mask = mask_for(f"Password:\n`person`\n\nKey: {KEY}")
    given = {
        "person": NodeType.PERSON,
        KEY: [Counter({KEY: 2}), {KEY}, Path(KEY), Problem("Odd", KEY), KEY.encode(), 7],
    }
    label = mask.text(KEY)
    masked = [Counter({label: 2}), {label}, Path(label), Problem("Odd", label), label.encode(), 7]
    assert mask.within(given) == mask.within(mask.within(given)) == {"person": NodeType.PERSON, label: masked}
    assert "credential" in label


def test_text_from_no_vault_is_masked_by_what_it_shows():
    assert BY_SIGHT.text(f"In /srv/{KEY}, password: {BARE}.") == "In /srv/[credential], password: [credential]."


def test_masked_ids_stay_unique_and_edges_keep_their_ends(pmm, vault):
    names = [f"a/{KEY}.md", f"a/{KEY.replace('-', '_')}.md", "kiln.md"]
    vault.write({names[0]: "[b](../kiln.md)", names[1]: "[b](../kiln.md)", names[2]: f"- NAS password: {PASSWORD}\n"})
    graph = pmm.json("graph", vault)
    ids = [node["id"] for node in graph["nodes"]]
    assert (len(set(ids)), KEY[3:] in json.dumps(graph)) == (3, False)
    assert sorted((edge["source"], edge["target"]) for edge in graph["edges"]) == [
        (name, "kiln.md") for name in sorted(ids) if name != "kiln.md"
    ]


def label_on_a_side_branch(vault):
    vault.git("switch", "-c", "side")
    vault.commit({"side.md": f"- Heron password: {BARE}\n"})
    vault.git("switch", "main")
    vault.age()


@pytest.mark.parametrize("stages", [{"history": False}, {}, {"changes": True}, {"past": True}])
def test_a_mask_is_the_same_whatever_was_loaded_before(vault, stages):
    vault.commit({"MEMORY.md": f"## Try {BARE}\n\n- It opens the shed\n"})
    label_on_a_side_branch(vault)
    with closing(Workspace(vault.path)) as workspace:
        list(workspace.load(**stages))
        steps = len(vault_of(workspace).history.log.committed)
        assert b"Try [credential 1]" in workspace.budget_json()
        assert len(vault_of(workspace).history.log.committed) == steps


def test_a_key_on_a_side_branch_is_masked_in_an_answer_after_a_digest(vault):
    vault.commit({"MEMORY.md": "- Herons nest early\n"})
    with loaded(vault) as workspace:
        workspace.digest_json()
        label_on_a_side_branch(vault)
        texts = [
            hit.text
            for hit in call(workspace, features.vault.masking.masked, workspace.ask("heron password", 5, True)).hits
        ]
    assert "- Heron password: [credential 1]" in texts


def test_a_cached_graph_is_not_used_once_a_branch_shows_a_name_to_be_a_password(pmm, vault):
    vault.commit({f"{BARE}.md": "- It opens the shed\n"})
    assert BARE in pmm("graph", vault.age()).stdout
    vault.git("worktree", "add", "-b", "side", vault.path.with_name("side"))
    type(vault)(vault.path.with_name("side")).commit({"side.md": f"- Heron password: {BARE}\n"})
    assert BARE not in pmm("graph", vault).stdout
    with closing(Workspace(vault.path)) as workspace:
        assert b"[credential 1].md" in workspace.graph_json()
        assert not workspace._loader.reached


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("- Disk passphrase: walrus anchor tulip seven pebble {} heron lantern\n", "marzipan", "quokka"),
        ("- Pays with card 4929 " + "1738 2046 {}\n", "5511", "5529"),
    ],
)
def test_a_digest_does_not_quote_the_words_in_which_two_credentials_differ(pmm, vault, line, old, new):
    for word in (old, new):
        vault.commit({"MEMORY.md": line.format(word)})
    [item] = pmm.json("digest", vault, "--since", "HEAD~1")["items"]
    assert item["summary"] == "A credential was changed in MEMORY.md"
