"""Keep a note's index line true when the note is edited. The agent is given that line, and may never open the note."""

from pmm_desktop.problems import PmmError
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.indexing import hint_for, index_above
from pmm_desktop.repair.lines import Splice, bare
from pmm_desktop.repair.links import WrittenLink, link_label, links_in
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.parsing.titles import declared_in, title_in
from pmm_desktop.text.phrasing import shorten
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.words import words
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.vault import Vault

#: A shorter word, such as "the", tells nothing unless it is a number.
_SHORTEST_TELLING_WORD = 4
_LONGEST_QUOTED = 120


def follow_edit(vault: Vault, draft: Draft, old: FileVersion) -> None:
    """Where the index line repeats the title or description of `old`, write those of the draft's version.

    A line in its own words can't be corrected. If it has a word that the edit took out of the note, warn of that.
    """
    index, new = index_above(vault, old.path), draft.version(old.path)
    if index in ("", old.path) or not new.entries:
        return
    try:
        now = draft.version(index)
    except PmmError:  # An index that is gone or unreadable must not keep the note from being saved.
        return
    resolver = link_resolver(vault, None)
    dropped, splices = _telling_words(old) - _telling_words(new), []
    for at in (entry.line - 1 for entry in now.entries if entry.kind is Kind.ITEM and entry.links):
        line = bare(now.lines.all[at]).decode(errors="surrogateescape")
        links = links_in(line)
        if len(links) != 1 or resolver.resolve(links[0].link, index) != old.path:
            continue
        opening, hint = _with_title(line, links[0], old, new), _with_description(line[links[0].whole[1] :], old, new)
        if opening + hint != line:
            splices.append(Splice(at, at + 1, [(opening + hint).encode(errors="surrogateescape") + now.lines.line_end]))
        if dropped.intersection(words(hint)):
            said = shorten(plain_text(hint).lstrip("—–-:* "), _LONGEST_QUOTED)
            draft.warnings.append(f"Its line in {index} still says “{said}”.")
    draft.put(index, now.lines.spliced(splices).data)


def _with_title(line: str, link: WrittenLink, old: FileVersion, new: FileVersion) -> str:
    """Return `line` up to the end of its link, with the new title if the link showed the old one."""
    opening, title = line[: link.whole[1]], link_label(title_in(new.entries))
    return opening.replace(f"[{title_in(old.entries)}](", f"[{title}](", 1) if title else opening


def _with_description(hint: str, old: FileVersion, new: FileVersion) -> str:
    before, after = (declared_in(version.entries).get("description", "") for version in (old, new))
    if before and after and before != after:
        for written, corrected in ((before, " ".join(after.split())), (hint_for(before), hint_for(after))):
            if hint.strip("—–-:*. ") == written.strip("—–-:*. "):
                return hint.replace(written.rstrip("."), corrected.rstrip("."), 1)
    return hint


def _telling_words(version: FileVersion) -> set[str]:
    found = (word for entry in version.entries for word in words(entry.text))
    return {word for word in found if len(word) >= _SHORTEST_TELLING_WORD or word.isdigit()}
