"""Read a repository's commits and the files that each one changed, and cache them in the index."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import cached_property, partial

from msgspec.msgpack import Decoder

from pmm_desktop.history.repository import MissingObjectError, Repository, RepositoryAddress
from pmm_desktop.history.revision import Commit
from pmm_desktop.parallel import in_parallel
from pmm_desktop.problems import Progress
from pmm_desktop.storage.index import Index, pack, unpack

_TABLES = "create table if not exists revision (repository, id, value, primary key (repository, id))"
_COMMIT = Decoder(Commit)
_COMMITS_IN_A_JOB = 50


class CommitReader:
    def __init__(self, repository: Repository, index: Index) -> None:
        self.repository = repository
        #: HEAD and its chain of first parents, oldest first. Empty until `follow_head` has run.
        self.line: list[Commit] = []
        self.met_missing_objects = False
        self._index = index

    @cached_property
    def stored(self) -> dict[str, Commit]:
        """The commits that are already cached in the vault's SQLite index, by id."""
        self._index.require(_TABLES)
        rows = self._index.rows("select value from revision where repository = ?", self.repository.address.top)
        return {commit.id: commit for (packed,) in rows if (commit := unpack(packed, _COMMIT))}

    def follow_head(self) -> Iterator[Progress]:
        """Update `self.line`, HEAD's first-parent chain, caching new commits. It is a new list only if HEAD moved."""
        stored, tip = self.stored, self.line[-1].id if self.line else ""
        ids, commit = [], self.repository.head()
        while commit and commit != tip and (parents := self._parents(commit)) is not None:
            ids.append(commit)
            commit = parents[0] if parents else ""
        if not ids and commit == tip:
            return
        line = self.line.copy() if commit == tip else []
        yield from self._read(ids[::-1])
        base = line[-1].id if line else ""
        for commit in reversed(ids):
            # If a commit's tree is missing, the next commit is compared with the last tree that exists.
            if (found := stored.get(commit)) is None or found.first_parent != base:
                found = self._compared_with(base, commit)
            line.append(found or self.repository.describe(commit))
            base = commit if found else base
        self.line = line

    def other_commits(self) -> Generator[Progress, None, list[Commit]]:
        """Return the commits off HEAD's first-parent chain: those on other or merged branches, and in the stash."""
        seen = {commit.id for commit in self.line}
        pending = [*self.repository.tips(), *(parent for commit in self.line for parent in commit.parents[1:])]
        ids = []
        while pending:
            if (commit := pending.pop()) not in seen:
                seen.add(commit)
                ids.append(commit)
                pending += self._parents(commit) or ()
        yield from self._read(ids[::-1])
        return [self.stored[commit] for commit in ids if commit in self.stored]

    def _parents(self, commit: str) -> tuple[str, ...] | None:
        stored = self.stored.get(commit)
        # Cached parents can't be trusted in a shallow clone, where they change, or in snapshots, which may be damaged.
        if stored and stored.parents and not (self.repository.is_snapshots or self.repository.is_shallow):
            return stored.parents
        try:
            parents = self.repository.parents(commit)
        except MissingObjectError:
            self.met_missing_objects = True
            return None
        if stored and stored.parents != parents:
            del self.stored[commit]
        return parents

    def _compared_with(self, base: str, commit: str) -> Commit | None:
        self.met_missing_objects = True
        with suppress(MissingObjectError):
            return self.repository.commit(commit, base)
        return None

    def _read(self, ids: list[str]) -> Iterator[Progress]:
        unread = [commit for commit in ids if commit not in self.stored]
        starts = range(0, len(unread), _COMMITS_IN_A_JOB)
        jobs = [unread[start : start + _COMMITS_IN_A_JOB] for start in starts]
        for done, commits in enumerate(in_parallel(partial(_read_commits, self.repository.address), jobs), 1):
            with self._index.writing():
                rows = ((self.repository.address.top, commit.id, pack(commit)) for commit in commits)
                self._index.write("replace into revision values (?, ?, ?)", rows)
            self.stored.update((commit.id, commit) for commit in commits)
            yield Progress("Reading history", done, len(jobs))


def _read_commits(address: RepositoryAddress, ids: list[str]) -> list[Commit]:
    commits = []
    with closing(address.open()) as repository:
        for commit in ids:
            with suppress(MissingObjectError):
                commits.append(repository.commit(commit))
    return commits
