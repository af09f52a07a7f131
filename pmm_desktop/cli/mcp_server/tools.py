"""The tools. Their docstrings are what the agent is told of them, and `exit` masks all that they return."""

from collections import Counter
from typing import Annotated

import msgspec
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from pmm_desktop.cli.mcp_server.bounds import LONGEST_TEXT, Result, bounded
from pmm_desktop.cli.mcp_server.exit import MaskedVaults, as_tools
from pmm_desktop.cli.mcp_server.vaults import ServedVaults, path_text
from pmm_desktop.findings.finding import finding_report
from pmm_desktop.search.hits import Hit, caveat
from pmm_desktop.service.home.search import merged

_MOST_ROWS, _MOST_VAULTS = 25, 100
_MOST_QUOTES, _MOST_FILES_OF_AN_ITEM = 12, 5
VaultName = Annotated[str, Field(description="A vault's name or path. It may be left out where only one is served.")]
Limit = Annotated[int, Field(description=f"The most results wanted. No more than {_MOST_ROWS} are given.", ge=1)]


@as_tools
class Tools:
    def __init__(self, vaults: ServedVaults) -> None:
        self._vaults = MaskedVaults(vaults)

    def vaults(self) -> Result:
        """List the memory folders that can be asked about, each with its name, path and agent."""
        rows = [{"name": it.name, "path": path_text(it), "agent": it.agent.id} for it in self._vaults.all()]
        return bounded({"vaults": rows}, _MOST_VAULTS)

    def search(
        self,
        query: Annotated[str, Field(description='Words or a question, with any of: "a phrase", since DATE, in FILE')],
        vault: Annotated[str, Field(description="A vault's name or path. Left out, all are searched.")] = "",
        limit: Limit = 10,
    ) -> Result:
        """Search memory, including forgotten text: what was deleted or rewritten, and is in no file any more.

        Each result cites its vault, file and line. One that is `forgotten` was there in the revision `commit`, and may
        have been removed for a reason. `found` is false where memory seems not to hold the answer.
        """
        if not query.strip():
            raise ToolError("Give some words or a question to search for.")
        vaults, most = [self._vaults.named(vault)] if vault.strip() else self._vaults.all(), min(limit, _MOST_ROWS)
        # Among many vaults, a search by meaning would take too long.
        answers, failures = self._vaults.ask_each(
            vaults, lambda w: w.ask_by_words(query, most, True) if len(vaults) > 1 else w.ask(query, most, True)
        )
        if failures and not answers:
            raise ToolError(" ".join(f"{its.name}: {reason}" for its, reason in list(failures.items())[:3]))
        hits = merged(answers)
        result = {
            "found": any(answer.found for answer in answers.values()),
            "results": [{"vault": its.name, **_cited(hit)} for its, hit in hits[:most]],
            "has_more": len(hits) > most or any(answers[its].has_more for its, _ in hits),
            "not_searched": [{"vault": its.name, "reason": reason} for its, reason in failures.items()],
        }
        return bounded(result, _MOST_ROWS)

    def subject(
        self,
        name: Annotated[str, Field(description="A project, person, tool or topic. Left out, all are listed.")] = "",
        vault: VaultName = "",
    ) -> Result:
        """Sum up a subject in cited quotes: what memory says of it `now`, its `story` by day, and what was `lost`."""
        chosen, name = self._vaults.named(vault), name.strip()
        subjects = msgspec.json.decode(self._vaults.ask(chosen, lambda w: w.subjects_json(name)))["subjects"]
        if name:
            return bounded({"vault": chosen.name, **subjects[0]}, _MOST_QUOTES)
        rows = [{**its, "files": its["files"][:_MOST_FILES_OF_AN_ITEM]} for its in subjects]
        return bounded({"vault": chosen.name, "subjects": rows}, _MOST_ROWS)

    def digest(
        self,
        since: Annotated[str, Field(description="A date or a revision. Left out, the latest week of changes.")] = "",
        vault: VaultName = "",
    ) -> Result:
        """Tell what mattered in a period, gravest first: losses, reversed rules, changed values and additions."""
        chosen = self._vaults.named(vault)
        items = msgspec.json.decode(self._vaults.ask(chosen, lambda w: w.digest_json(since.strip())))["items"]
        rows = [{**it, "changes": len(it["changes"]), "files": it["files"][:_MOST_FILES_OF_AN_ITEM]} for it in items]
        return bounded({"vault": chosen.name, "items": rows}, _MOST_ROWS)

    def findings(
        self,
        vault: VaultName = "",
        rule: Annotated[str, Field(description="Only those of this rule. `counts` names the rules.")] = "",
        limit: Limit = _MOST_ROWS,
    ) -> Result:
        """List what is wrong with memory, gravest first: what is never loaded, out of date, broken or leaked."""
        chosen = self._vaults.named(vault)
        findings = self._vaults.ask(chosen, lambda w: w.findings())
        counts = dict(Counter(finding.rule.value for finding in findings))
        rows = [finding_report(finding) for finding in findings if rule.strip().lower() in ("", finding.rule)]
        return bounded({"vault": chosen.name, "counts": counts, "findings": rows}, min(limit, _MOST_ROWS))

    def budget(self, vault: VaultName = "") -> Result:
        """Measure the files that are loaded at every start against their limits, with their largest sections.

        `unloaded` has the first and last of the lines that the agent is never given.
        """
        chosen = self._vaults.named(vault)
        budget = msgspec.json.decode(self._vaults.ask(chosen, lambda w: w.budget_json()))
        for file in budget["files"]:
            file["sections"].sort(key=lambda section: -section["used"])
        return bounded({"vault": chosen.name, **budget}, _MOST_QUOTES)


def _cited(hit: Hit) -> Result:
    """Of a long entry, the text is from its best line on."""
    lines = hit.text.split("\n")
    text = "\n".join(lines[hit.line - hit.first_line :]) if len(hit.text) > LONGEST_TEXT else hit.text
    cited = {"file": hit.file, "line": hit.line, "text": text or hit.text, "forgotten": bool(hit.commit and hit.file)}
    known = {"date": hit.date, "commit": hit.commit, "caveat": caveat(hit)}
    return cited | {key: value for key, value in known.items() if value}
