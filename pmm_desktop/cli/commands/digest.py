"""`pmm digest` sums up the changes of a period."""

from pmm_desktop.cli.command import Json, Output, Tool, Vault, report
from pmm_desktop.cli.mcp_server.bounds import MOST_FILES_OF_A_ROW
from pmm_desktop.cli.options import AsJson, Since
from pmm_desktop.cli.running import NO_HISTORY

_FOR_AGENTS = """Tell what mattered in a period, gravest first: losses, reversed rules, changed values and additions.
Without `since`, the period is the latest week of changes."""


def _for_agents(result: Json, _arguments: Json) -> Json:
    items = result["items"]
    return {
        "items": [{**row, "changes": len(row["changes"]), "files": row["files"][:MOST_FILES_OF_A_ROW]} for row in items]
    }


def _line_of(item: Json) -> str:
    example = f": “{item['example']['text']}”" if item["kind"] in ("lost", "unloaded") else ""
    return f"{item['last']}  {item['kind']:8}  {item['summary']}{example}"


@report(tool=Tool("digest", _FOR_AGENTS, _for_agents))
def digest(vault: Vault, *, since: Since = "", json: AsJson = False) -> Output:
    """Say what mattered in a period, by default the latest week."""
    from pmm_desktop.changes.of_vault import digest_json

    result = digest_json(vault, since)
    text = "\n".join(map(_line_of, result["items"])) or "Nothing changed."
    return Output(result if json else text, [] if vault.history.log.committed else [NO_HISTORY])
