"""`pmm query` answers a question with citations. The MCP `search` tool is here too."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Json, Loader, Option, action
from pmm_desktop.cli.mcp_server.bounds import LONGEST_TEXT, MOST_ROWS, RowLimit, bounded
from pmm_desktop.cli.options import AsJson, Limit
from pmm_desktop.cli.running import load
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.files.relative_paths import RelativePaths
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.search.hits import Answer, Hit, caveat
from pmm_desktop.search.report import query_report
from pmm_desktop.service.calls import Call, features
from pmm_desktop.storage.preferences import Endpoint, load_preferences
from pmm_desktop.text.decoding import display_name

if TYPE_CHECKING:
    from pmm_desktop.cli.mcp_server.vaults import ServedVaults

_QUERY = """words or a question, with any of: "a phrase", by user:name, since DATE, before DATE, in FILE, deep, dump.
A lone - reads one query a line from standard input and prints one JSON object a line."""
#: How many of the vaults that could not be searched an error names.
_MOST_FAILURES = 3


def search(
    vaults: "ServedVaults",
    query: Annotated[str, Option('words or a question, with any of: "a phrase", since DATE, in FILE')],
    vault: Annotated[str, Option("a vault's name or path (default: all are searched)")] = "",
    limit: RowLimit = 10,
) -> Json:
    """Search memory, including forgotten text: what was deleted or rewritten, and is in no file any more.

    Each result cites its vault, file and line. A result marked `forgotten` is from the past revision `commit`, and
    may have been removed for a reason. `found` is false where memory seems not to hold the answer.
    """
    from pmm_desktop.service.projects.search import merged

    if not query:
        raise PmmError("Give some words or a question to search for.")
    chosen, most = [vaults.named(vault)] if vault else vaults.all(), min(limit, MOST_ROWS)
    # Among many vaults, a search by meaning would take too long.
    feature = features.reader.answers.ask_by_words if len(chosen) > 1 else features.reader.answers.ask
    answers, failures = vaults.ask_each(chosen, Call(feature, query, most, history=True))
    if failures and not answers:
        raise PmmError(" ".join(f"{one.name}: {reason}" for one, reason in list(failures.items())[:_MOST_FAILURES]))
    hits = merged(answers)
    result = {
        "found": any(answer.found for answer in answers.values()),
        "results": [{"vault": source.name, **_cited(hit, source.root)} for source, hit in hits[:most]],
        "has_more": len(hits) > most or any(answers[source].has_more for source, _ in hits),
        "not_searched": [{"vault": failed.name, "reason": reason} for failed, reason in failures.items()],
    }
    return bounded(result, MOST_ROWS)


@action(tool=search, is_masked=False)
def query(
    loader: Loader,
    query: Annotated[str, Option(_QUERY, "QUERY")],
    *,
    limit: Limit = None,
    history: Annotated[bool, Option("also search deleted text and commit messages")] = False,
    write: Annotated[bool, Option("have the model set in Preferences write the answer")] = False,
    json: AsJson = False,
) -> None:
    """Answer a question, with citations."""
    from pmm_desktop.search.wording import WHAT_TO_SEARCH
    from pmm_desktop.vault.masking import masked

    endpoint = load_preferences().endpoint if write else Endpoint()
    if write and not endpoint.url:
        raise PmmError("--write needs a model endpoint. Set one in the window, under Preferences.")
    load(loader, Stage.HISTORY if history else Stage.FILES)
    if query == "-":
        _answer_each_line(loader, limit, history=history)
        return
    written = display_name(query)
    answer = _ask(loader, written, limit, history=history)
    if answer.text == WHAT_TO_SEARCH:
        raise PmmError(WHAT_TO_SEARCH)
    if write:
        from pmm_desktop.search.narrator import narrate

        answer = narrate(*loader.run(masked, (written, answer)), endpoint)
    if json:
        terminal.write_json(query_report(written, answer), mask=UNMASKED)
    else:
        terminal.say(answer.text, mask=UNMASKED)
    if answer.note:
        terminal.warn(answer.note)
    if answer.offers_history:
        terminal.warn("Add --history to search deleted and rewritten text.")


def _ask(loader: Loader, written: str, limit: int | None, *, history: bool) -> Answer:
    from pmm_desktop.reader.answers import ask

    return terminal.follow(loader.in_slices(ask, written, limit, history))


def _answer_each_line(loader: Loader, limit: int | None, *, history: bool) -> None:
    notes = {""}
    for line in sys.stdin.buffer:
        written = line.decode("utf-8-sig", errors="replace").strip()
        try:
            answer = _ask(loader, written, limit, history=history)
            terminal.write_json(query_report(written, answer), mask=UNMASKED)
            if answer.note not in notes:
                notes.add(answer.note)
                terminal.warn(answer.note)
        except PmmError as error:
            refusal = query_report(written, Answer(str(error), found=False)) | {"error": str(error)}
            terminal.write_json(refusal, mask=UNMASKED)


def _cited(hit: Hit, root: Path) -> Json:
    """Return a search hit as JSON for the MCP `search` tool. Long text is cut to start at the best matching line."""
    lines = hit.text.split("\n")
    text = "\n".join(lines[hit.line - hit.first_line :]) if len(hit.text) > LONGEST_TEXT else hit.text
    file = RelativePaths(root, root).of(hit.file)
    cited = {"file": file, "line": hit.line, "text": text or hit.text, "forgotten": bool(hit.revision and hit.file)}
    known = {"date": hit.date, "commit": hit.revision, "caveat": caveat(hit), "loads": hit.loads}
    return cited | {key: value for key, value in known.items() if value}
