"""Find the files that were renamed to protected files, such as secrets.md, which the app must never read.

The text under the old name is the protected file's text, so history must neither show it nor report it as lost.
"""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from pmm_desktop.files.documents import FileState
from pmm_desktop.files.protection import Protection
from pmm_desktop.files.scan import Listing
from pmm_desktop.history.line import LineReader
from pmm_desktop.history.rename_guesses import gone_note, guessed_in_history, likeliest
from pmm_desktop.history.revision import Commit
from pmm_desktop.storage.vaults import EarlierName


def renamed_on_disk(last_read: Mapping[str, FileState], listing: Listing) -> Iterator[EarlierName]:
    """Yield the files that were renamed since `last_read` to a name that the app must not read. Inodes are compared."""
    protected = {file.stamp.inode: (path, file.stamp) for path, file in listing.protected.items() if file.stamp.inode}
    for path, state in last_read.items() if protected else ():
        if state.stamp.inode in protected and path not in listing.protected:
            name, stamp = protected[state.stamp.inode]
            # A freed inode is soon reused, so if the old name still exists, the file's size and time must match too.
            is_untouched = (stamp.size, stamp.modified_ns) == (state.stamp.size, state.stamp.modified_ns)
            if is_untouched or (path not in listing.files and stamp.size >= state.size > 0):
                yield EarlierName(path, name, (state.blob,))


def renamed_in_history(
    known: tuple[EarlierName, ...],
    readers: list[LineReader],
    listing: Listing,
    protection: Protection,
    deleted: Collection[str],
) -> tuple[EarlierName, ...]:
    """Return the former paths of protected files (which the app must not read): `known`, plus any found in history.

    Some renames are only guessed. `deleted` lists notes that are known to be plain deletions, so are never guessed.
    """
    names = [name for name in known if name.is_traced]
    pending = [name for name in known if not name.is_traced]
    pending += [name for reader in readers for name in _suspects(reader, listing, protection)]
    unexplained = sorted(listing.protected.keys() - {name.renamed_to for name in (*known, *pending)})
    for reader in readers if unexplained else ():
        pending += guessed_in_history(reader, listing, protection, unexplained, deleted)
    while pending:
        name = pending.pop(0)
        if any(other.path == name.path and name.versions[0] in other.versions for other in names):
            continue
        versions = {blob for reader in readers for blob in _versions(reader.line, name, listing)}
        names.append(replace(name, versions=tuple(sorted(versions.union(name.versions))), is_traced=True))
        pending += [earlier for reader in readers for earlier in _names_before(reader, names[-1], protection)]
    return tuple(names)


def _suspects(reader: LineReader, listing: Listing, protection: Protection) -> Iterator[EarlierName]:
    """Yield the deleted files that may have been renamed to a protected file, which the app must not read.

    A suspect was deleted by the commit that added the protected file, or last had exactly the protected file's size.
    """
    # The last version of each file, and when it was deleted.
    last: dict[str, tuple[str, float]] = {}
    for commit in reader.line:
        if not listing.protected and all(file.new for file in commit.files):
            continue
        came = {file.new: file.path for file in commit.files if not file.old}
        protected = [path for path in came.values() if protection.protects(path)]
        went = [file for file in commit.files if not file.new and not protection.protects(file.path)]
        last |= {file.path: (file.new, float("inf")) for file in commit.files if file.new}
        for file in went:
            last[file.path] = file.old, commit.timestamp
            if came.get(file.old) in protected:
                yield EarlierName(file.path, came[file.old], (file.old,))
            elif file.old in came:
                del last[file.path]
        for blob, name in came.items() if protected else ():
            if name in protected and all(file.old != blob for file in commit.files):
                edited = [file for file in went if file.old not in came]
                gone = [gone_note(file.path, file.old, reader) for file in edited]
                yield from likeliest(gone, name, listing.protected[name].stamp.size if name in listing.protected else 0)
    by_size = {file.stamp.size: (path, file.stamp) for path, file in listing.protected.items() if file.stamp.size}
    for path in sorted(last.keys() - listing.files.keys()) if by_size else ():
        blob, deleted = last[path]
        if not protection.protects(path) and (size := reader.repository.size(blob)) in by_size:
            name, stamp = by_size[size]
            if name.rpartition("/")[0] == path.rpartition("/")[0] or stamp.modified_ns // 10**9 <= deleted:
                yield EarlierName(path, name, (blob,))


def _versions(line: list[Commit], name: EarlierName, listing: Listing) -> list[str]:
    """Return the blob ids of a renamed file's versions under its old path, but not of a later file at that path."""
    blobs = [file.new for commit in line for file in commit.files if file.path == name.path]
    if name.path in listing.files:
        while blobs and blobs[-1] and blobs[-1] not in name.versions:
            blobs.pop()
    return list(filter(None, blobs))


def _names_before(reader: LineReader, name: EarlierName, protection: Protection) -> Iterator[EarlierName]:
    for commit in reader.line:
        came = {file.path: file.new for file in commit.files if not file.old}
        if (blob := came.get(name.path, "")) in name.versions:
            went = [file for file in commit.files if not file.new]
            if renamed := [file.path for file in went if file.old == blob]:
                yield from (EarlierName(path, name.renamed_to, (blob,)) for path in renamed)
                continue
            edited = [file for file in went if file.old not in came.values() and not protection.protects(file.path)]
            gone = [gone_note(file.path, file.old, reader) for file in edited]
            yield from likeliest(gone, name.renamed_to, reader.repository.size(blob) or 0)
