"""What each command does."""

import sys
from argparse import Namespace
from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from pmm_desktop.cli import terminal
from pmm_desktop.cli.loading import load, warn_of_problems
from pmm_desktop.cli.repairs import forget, restore, undo
from pmm_desktop.cli.review import NO_HISTORY, budget, digest
from pmm_desktop.cli.sessions import sessions
from pmm_desktop.cli.subjects import list_text, page_text
from pmm_desktop.credentials.mask import BY_SIGHT, UNMASKED, with_masked_errors
from pmm_desktop.files.settings import FILE_NAME
from pmm_desktop.findings.finding import ADVICE, finding_report
from pmm_desktop.graph.attention.candidates import CONVINCING_SESSIONS
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.model import Scope
from pmm_desktop.graph.scene.views import MemoryView
from pmm_desktop.models.catalog import ModelError
from pmm_desktop.problems import PmmError
from pmm_desktop.search.hits import Answer
from pmm_desktop.search.report import query_report
from pmm_desktop.search.wording import WHAT_TO_SEARCH
from pmm_desktop.storage.output import write_output
from pmm_desktop.storage.preferences import Endpoint, load_preferences
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.words import count
from pmm_desktop.workspace import Workspace

Command = Callable[[Workspace, Namespace], int | None]


def graph(workspace: Workspace, options: Namespace) -> None:
    scope = Scope(options.scope)
    if not options.at and (cached := workspace.cached_graph_json(scope)):
        report, problems = cached
        for problem in problems:
            terminal.warn(problem)
    else:
        load(workspace)
        report = workspace.graph_json(scope, options.at)
    if report.startswith(b'{"nodes":[]'):
        cause = "nothing is in this scope yet" if workspace.summary().files else "there are no .md files"
        terminal.warn(f"The graph is empty: {cause}.")
    terminal.write(report)


def viz(workspace: Workspace, options: Namespace) -> None:
    import webbrowser  # Like the narrator below, it is slow to import, and other commands start sooner without it.

    load(workspace)
    page = workspace.standalone_page(MemoryView(scope := Scope(options.scope), options.subjects))
    path = options.output or workspace.cached_page_path(scope)
    write_output(path, page, options.root, unless_same=True)
    terminal.say(str(path.resolve()))
    if not options.no_open and not webbrowser.open(path.resolve().as_uri()):
        terminal.warn("No browser could be started. Open the file yourself.")


def attention(workspace: Workspace, options: Namespace) -> None:
    sources, with_automatic = options.sources and frozenset(map(Source, options.sources)), not options.no_automatic
    load(workspace, subjects=True)
    if (problems := workspace.attention_problems(sources, with_automatic=with_automatic)) is None:
        terminal.warn(f"There are no {' or '.join(options.sources or ('journals', 'commits'))} to draw sessions from.")
    for problem in problems or ():
        terminal.warn(problem)
    data = workspace.attention_json(sources, options.today, with_automatic=with_automatic)
    if options.output:
        write_output(options.output, data + b"\n", options.root)
    else:
        terminal.write(data)


def subjects(workspace: Workspace, options: Namespace) -> None:
    name = display_name(options.name)
    load(workspace, subjects=True, changes=bool(name))
    if options.json:
        terminal.write(workspace.subjects_json(name))
    else:
        terminal.say(page_text(workspace.subject_page(name)) if name else list_text(workspace.subjects()))


def emerging(workspace: Workspace, options: Namespace) -> None:
    load(workspace, subjects=True)
    rows = [
        {
            "phrase": c.recurring.phrase,
            "journals": len(c.recurring.journals),
            "days": len(c.recurring.days),
            "files": c.files,
        }
        for c in workspace.emerging(options.limit)
    ]
    if options.json:
        terminal.write_json({"emerging": rows})
    else:
        lines = (f"{row['days']:>4} days  {row['journals']:>4} journals  {row['phrase']}" for row in rows)
        terminal.say("\n".join(lines) or "No project has enough days of work, or enough notes.")


def promote(workspace: Workspace, options: Namespace) -> None:
    workspace.settings()  # A broken file is this command's one-line error, not a warning and then an error.
    load(workspace, subjects=True)
    candidate = workspace.candidate(options.phrase)
    sessions = len(candidate.recurring.days)
    if not sessions and not candidate.files:
        raise PmmError(f"“{options.phrase}” is in no journal and no file name.")
    pocket = replace(candidate.pocket, name=candidate.pocket.name if options.name is None else options.name.strip())
    workspace.promote(candidate.recurring.phrase, pocket)
    if sessions < CONVINCING_SESSIONS:
        terminal.warn(f"It appears in only {count(sessions, 'session')}, which may be chance.")
    terminal.say(
        f"Added {pocket.name} to {FILE_NAME}, with {count(len(workspace.matching([*pocket.patterns])), 'file')}."
    )


def query(workspace: Workspace, options: Namespace) -> None:
    endpoint = load_preferences().endpoint if options.write else Endpoint()
    if options.write and not endpoint.url:
        raise PmmError("--write needs a model endpoint. Set one in the window, under Preferences.")
    load(workspace, history=False, past=options.history)
    if options.query == "-":
        noted = {""}
        for line in sys.stdin.buffer:
            written = line.decode("utf-8-sig", errors="replace").strip()
            try:
                answer = workspace.ask(written, options.limit, options.history)
                terminal.write_json(query_report(written, answer), mask=UNMASKED)
                if answer.note not in noted:
                    noted.add(answer.note)
                    terminal.warn(answer.note)
            except PmmError as error:
                refusal = query_report(written, Answer(str(error), found=False)) | {"error": str(error)}
                terminal.write_json(refusal, mask=UNMASKED)
        return
    written = display_name(options.query)
    answer = workspace.ask(written, options.limit, options.history)
    if answer.text == WHAT_TO_SEARCH:
        raise PmmError(WHAT_TO_SEARCH)
    if options.write:
        from pmm_desktop.search.narrator import narrate

        answer = narrate(*workspace.masked((written, answer)), endpoint)
    if options.json:
        terminal.write_json(query_report(written, answer), mask=UNMASKED)
    else:
        terminal.say(answer.text, mask=UNMASKED)
    if answer.note:
        terminal.warn(answer.note)
    if answer.offers_history:
        terminal.warn("Add --history to search deleted and rewritten text.")


def changes(workspace: Workspace, options: Namespace) -> None:
    load(workspace, changes=True)
    report = workspace.changes_json(options.since) if options.json else workspace.changes_text(options.since)
    if not workspace.summary().steps:
        terminal.warn(NO_HISTORY)
    if isinstance(report, str):
        terminal.say(report or "Nothing changed.", mask=UNMASKED)
    else:
        terminal.write(report)


def check(workspace: Workspace, options: Namespace) -> int:
    load(workspace, changes=True)
    findings = workspace.findings()
    if options.json:
        terminal.write_json({"findings": list(map(finding_report, findings))})
    else:
        lines = []
        for rule, of_rule in groupby(findings, key=lambda finding: finding.rule):
            lines += [*(f"{f.file}:{f.line}: {rule}: {f.message}" for f in of_rule), f"  {ADVICE[rule]}"]
        terminal.say("\n".join(lines) or workspace.checkup().all_clear)
    return 1 if findings else 0


def snapshot(workspace: Workspace, options: Namespace) -> None:
    load_preferences()  # If they can't be read, there is no knowing whether snapshots are allowed.
    if options.not_renamed:
        workspace.deny_rename(display_name(options.not_renamed))
    if options.purge_protected:
        workspace.purge_protected()
    terminal.follow(workspace.load(history=False))
    recorded = workspace.record_snapshot()
    if options.drop_lost_text:
        workspace.drop_lost_text()
    warn_of_problems(workspace)
    outcome = f"Recorded snapshot {recorded[:7]}." if recorded else "Nothing has changed since the last snapshot."
    if options.drop_lost_text:  # The new snapshot's id may have changed with it.
        outcome = f"The snapshots now take {workspace.snapshot_size() / 2**20:,.1f} MB."
    terminal.say(outcome, mask=UNMASKED)  # It has no text of the vault's, and a hook should not wait for a search.


def index(workspace: Workspace, _options: Namespace) -> None:
    load(workspace, changes=True, past=True, subjects=True)
    workspace.index_text()
    try:
        terminal.follow(workspace.renew_vectors())
    except ModelError as error:
        terminal.warn(error)
    summary = workspace.summary()
    roles = ", ".join(f"{number:,} {role}" for role, number in summary.roles.items())
    files = count(sum(summary.roles.values()), "file") + (f" ({roles})" if roles else "")
    steps = count(summary.steps, summary.step_name)
    terminal.say(f"The index of {summary.name} is up to date. {summary.agent}: {files} and {steps}.")


def _with_masked_output(command: Command) -> Command:
    """All that a command prints, and the error that ends it, is masked with its vault's credentials."""

    def run(workspace: Workspace, options: Namespace) -> int | None:
        # Those two print the owner's own text, so their warnings need not wait for a search of the vault.
        mask = (lambda: BY_SIGHT) if command in (query, changes) else workspace.mask
        with terminal.masking(mask):
            return with_masked_errors(lambda: command(workspace, options), mask)

    return run


COMMANDS: dict[str, Command] = {
    command.__name__: _with_masked_output(command)
    for command in (
        *(graph, viz, attention, subjects, emerging, promote, query),
        *(digest, changes, check, budget, sessions, restore, undo, forget, snapshot, index),
    )
}
