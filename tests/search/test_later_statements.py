from pmm_desktop.service.calls import features
from pmm_desktop.text.passage import Passage
from tests.support import call, loaded


def test_a_later_statement_on_an_entry_need_not_go_against_it(sample):
    vault = sample("openclaw")
    earlier = "# Memory\n\n- Ana keeps the tenmoku glaze in the shed\n"
    vault.commit({"MEMORY.md": earlier}, when="2026-03-12T10:00:00+00:00")
    vault.commit({"memory/2026-04-01.md": "# Today\n\n- Ana stirred the tenmoku glaze in the shed\n- Sold a jug\n"})
    with loaded(vault) as workspace:
        [later] = call(workspace, features.search.of_vault.later_statements, Passage("MEMORY.md", 3))
        assert (later.file, later.line, later.date) == ("memory/2026-04-01.md", 3, "2026-04-01")
        assert call(workspace, features.search.of_vault.later_statements, Passage(later.file, later.line)) == []
