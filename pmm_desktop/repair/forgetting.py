"""Forget a text for good: remove it from the notes and the app's own data, and report where git still has it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress

from msgspec.structs import replace

from pmm_desktop.files.scan import read_bytes
from pmm_desktop.history.repository import MissingObjectError, Repository
from pmm_desktop.history.revision import Commit, Revision, revision_of
from pmm_desktop.problems import PmmError, Stage, finish
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.forgotten_text import forgotten_in
from pmm_desktop.repair.preview import comparison_of
from pmm_desktop.repair.purging import purge
from pmm_desktop.repair.repairs import ForgetCredential, Forgetting, Plan, ToForget
from pmm_desktop.repair.taking_out import take_out
from pmm_desktop.repair.text_pattern import TextPattern
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.storage.redaction import FORGOTTEN, Redaction
from pmm_desktop.text.mending import as_utf8
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, first_and_others
from pmm_desktop.vault.masking import credential_with_key, mask_for
from pmm_desktop.vault.vault import Vault


def plan_forgetting(vault: Vault, subject: ToForget) -> Forgetting:
    """Find a text's copies in the notes and in git, and plan the edits that take it out. Nothing is written."""
    vault.need(Stage.CHANGES)
    mask = mask_for(vault)
    pattern, draft = _pattern_for(vault, subject), Draft(vault.layout, writer_of(vault).read)
    paths = [path for path in vault.documents if pattern.places_in(_real_text(vault, path))]
    copies = [copy for path in paths for copy in take_out(draft, path, pattern)]
    in_git = list(_copies_in_git(vault, pattern))
    return Forgetting(
        text=pattern.text,
        quote=mask.text(pattern.text),
        copies=tuple(copies),
        plan=Plan("", draft.edits, comparison_of(draft.edits, mask)),
        spellings_in_git=tuple(dict.fromkeys(copy.text for _, copy in in_git)),
        remains=tuple(map(mask.text, _remains(vault, pattern, in_git))),
    )


def forget(vault: Vault, forgetting: Forgetting) -> str:
    """Take a text out of the notes and of all that the app stores, and return a sentence that says what was done.

    This can't be undone, and git's history keeps the text. If the notes can't be written, the app's data is unchanged.
    """
    vault.need(Stage.FILES)
    loader, copies = vault.loader, forgetting.copies
    finish(loader.try_snapshot())
    loader.require_identity()
    if copies:
        redaction = vault.layout.redaction.including(copy.text for copy in copies)
        writer_of(vault, redaction).apply_without_undo(forgetting.plan.edits)
    spellings = [*(copy.text for copy in copies), *forgetting.spellings_in_git]
    was_stored = purge(loader, TextPattern(forgetting.text), spellings, is_still_read=bool(forgetting.spellings_in_git))
    if copies:
        where = first_and_others(*dict.fromkeys(copy.file for copy in copies))
        return f"Forgot it: {count(len(copies), 'copy', 'copies')} taken out of {where}. The app's stores are purged."
    if was_stored or spellings:
        return "Forgot it. No note had it, and it is purged from all that the app stores."
    return "That text is in no note, and in nothing that the app stores."


def _pattern_for(vault: Vault, subject: ToForget) -> TextPattern:
    if isinstance(subject, ForgetCredential):
        secret = credential_with_key(vault, subject.key).secret
        # A password that is also an ordinary word is meant only after the word that led to it.
        return TextPattern(f"{secret.lead or ''} {secret.value}")
    return TextPattern(subject if isinstance(subject, str) else _forgotten_at(vault, subject.place))


def _forgotten_at(vault: Vault, place: Passage) -> str:
    found = forgotten_in(place.file, vault.tree, vault.layout.redaction) if place.file in vault.documents else {}
    if not found:
        raise PmmError(f"{place.file} no longer has text that was forgotten.")
    return found[min(found, key=lambda line: abs(line - place.line))]


def _real_text(vault: Vault, path: str) -> str:
    try:
        return as_utf8(read_bytes(vault.listing.files[path].location)).decode(errors="surrogateescape")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise PmmError(f"{path} can't be read: {error.strerror}.") from error


def _copies_in_git(vault: Vault, pattern: TextPattern) -> Iterator[tuple[Revision, Passage]]:
    """Yield each copy of a text in git, with the commit that added it. A copy in a commit message has no path."""
    history = vault.history
    list(history.read_other_branches())
    for git in history.gits:
        address = git.repository.address
        with closing(replace(address, layout=replace(address.layout, redaction=Redaction())).open()) as repository:
            for revision, path, text in _texts_that_may_have(pattern, vault, git.stored, repository):
                yield from ((revision, Passage(path, text=text[place])) for place in pattern.places_in(text))


def _texts_that_may_have(
    pattern: TextPattern, vault: Vault, commits: Mapping[str, Commit], repository: Repository
) -> Iterator[tuple[Revision, str, str]]:
    history = vault.history
    for commit in commits.values():
        with suppress(MissingObjectError):
            yield revision_of(commit), "", repository.message(commit.id)
    for revision in (one for one in (*history.log.committed, *history.other_branches) if one.id in commits):
        for delta in revision.deltas:
            added = "\n".join(entry.text for entry in history.deltas.entries(delta.key).added)
            if delta.new and (FORGOTTEN in added or pattern.has_a_line_in(added)):
                with suppress(MissingObjectError):
                    yield revision, delta.path, (repository.read(delta.new) or b"").decode(errors="surrogateescape")


def _remains(vault: Vault, pattern: TextPattern, in_git: list[tuple[Revision, Passage]]) -> Iterable[str]:
    if in_git:
        first = min((revision for revision, _ in in_git), key=lambda revision: revision.timestamp)
        paths = dict.fromkeys(copy.file for _, copy in in_git)
        files = [first_and_others(*filter(None, paths))] if any(paths) else []
        where = " and in ".join([*files, *(["a commit message"] if "" in paths else [])])
        yield (
            f"Git still has it, in {where}, since {first.name} of {first.day}. "
            "It stays there, and in every clone, until that history is rewritten."
        )
    elif vault.history.gits:
        yield "No commit has it."
    if names := [path for path in vault.listing.files if pattern.places_in(vault.layout.short_name(path)[:-3])]:
        yield f"It is in the name of {first_and_others(*names)}. Rename that yourself."
    damaged = (problem for problem in vault.tree.problems if problem.is_damage)
    if unread := dict.fromkeys(problem.file for problem in (*vault.listing.refusals, *damaged)):
        yield f"{first_and_others(*unread)} can't be read, or not all of it, and may have it."
    yield "Protected files, backups, the trash and the agent's own logs are not searched, and may have it too."
