"""The second copies of notes that sync tools and merge tools leave behind."""

import re

from pmm_desktop.files.documents import Document
from pmm_desktop.problems import Stage
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.vault import Vault

#: The names that Syncthing, Dropbox, Nextcloud, Obsidian Sync, Seafile and git mergetool give, in several languages.
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d.*|[-_.]conflict[-_]\d.*|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+"
    r"| ?[(\[（](?=.*(?:\d{4}|cop|kopie))[^()]*(?:conflict|konflikt|conflit|конфликт|冲突|競合)[^()]*[)\]）]",
    re.IGNORECASE,
)
#: The names of iCloud, Google Drive and OneDrive. People number notes too, so the text must show it.
_NUMBERED_COPY = re.compile(r"(?: \d| ?\(\d\)|-(?:DESKTOP|LAPTOP)-\w+|-[\w’']+[ -]MacBook.*)$")


@cached(Stage.FILES)
def conflict_copies(vault: Vault) -> dict[str, str]:
    """Map the path of each duplicate that a sync or merge tool left to its original's path, which may be gone."""
    documents, originals = vault.documents, {}
    for path, document in documents.items():
        folder, slash, stem = path[:-3].rpartition("/")
        if not (mark := _CONFLICT_COPY.search(stem) or _NUMBERED_COPY.search(stem)):
            continue
        original = f"{folder}{slash}{stem[: mark.start()].removesuffix('.md')}.md"
        if mark.re is _CONFLICT_COPY or (original in documents and _is_copy(stem, document, documents[original])):
            originals[path] = original
    return originals


def _is_copy(stem: str, copy: Document, original: Document) -> bool:
    ours, theirs = ({entry.text for entry in document.entries} for document in (copy, original))
    return len(ours & theirs) * 2 > min(len(ours), len(theirs)) > 0 and not any(stem in text for text in ours)
