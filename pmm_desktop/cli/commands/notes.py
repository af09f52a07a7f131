"""`pmm notes` lists the notes."""

from pmm_desktop.agents.agent import Role
from pmm_desktop.cli.command import Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import page_of
from pmm_desktop.cli.options import Page
from pmm_desktop.problems import Stage

_FOR_AGENTS = """List the notes: loaded files, then memory, journals and other documents, each newest first. One that is
`of_the_past` is dated, archived or a backup, so it needs no correcting."""


@report(tool=Tool("notes", _FOR_AGENTS, is_paged=True))
def notes(vault: Vault, *, page: Page = 1) -> Output:
    """Print the list of notes, as a page of JSON."""
    from pmm_desktop.reader.notes import note_rows
    from pmm_desktop.vault.paths import is_of_the_past

    vault.need(Stage.HISTORY)
    rows = sorted(
        note_rows(vault), key=lambda row: (list(Role).index(row.role), is_of_the_past(vault, row.path), -row.changed)
    )
    listed = []
    for row in rows:
        about = {"file": row.path, "role": row.role, "changed": row.day, "bytes": row.size, "title": row.title}
        listed.append(about | ({"of_the_past": True} if is_of_the_past(vault, row.path) else {}))
    return Output(page_of("notes", listed, page))
