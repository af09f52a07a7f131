"""Detect renames: a revision renamed a file if it removed one file and added another with much the same entries."""

from collections import Counter, defaultdict

from pmm_desktop.history.history import History
from pmm_desktop.history.revision import Delta, Revision
from pmm_desktop.memo import Memo

#: Two files must share this fraction of the larger one's entries. Git uses the same threshold for its renames.
_MIN_SHARED = 0.5
#: An entry that is in more new files than this is ignored, since it can't show where any one of them came from.
_MAX_FILES_WITH_ENTRY = 8


class Renames:
    def __init__(self, history: History) -> None:
        self._history = history
        self._found = Memo[str, dict[str, str]]()

    def made_by(self, revision: Revision) -> dict[str, str]:
        """Return the files that a revision renamed, as a mapping from old path to new path."""
        gone = [delta for delta in revision.deltas if not delta.new]
        came = [delta for delta in revision.deltas if not delta.old] if gone else []
        return self._found.get(revision.id, (gone, came), self._pairs, gone, came) if came else {}

    def current_name(self, path: str) -> str:
        """Return today's path of the file that was once at `path`, following any number of renames."""
        log, since = self._history.log, 0
        while (last := log.deltas(path)[-1:]) and last[0][0] >= since:
            step, delta = last[0]
            if delta.new or not (renamed := self.made_by(log.steps[step]).get(path)):
                break
            path, since = renamed, step + 1
        return path

    def _pairs(self, gone: list[Delta], came: list[Delta]) -> dict[str, str]:
        by_blob = defaultdict(list)
        for delta in reversed(came):
            by_blob[delta.new].append(delta.path)
        pairs = {delta.path: same.pop() for delta in gone if (same := by_blob[delta.old])}
        taken = set(pairs.values())
        gone = [delta for delta in gone if delta.path not in pairs]
        came = [delta for delta in came if delta.path not in taken]
        holders, sizes = defaultdict(list), {}
        for delta in came if gone else ():
            sizes[delta.path] = len(ids := set(self._history.deltas.ids(delta.key).added))
            for entry in ids:
                holders[entry].append(delta.path)
        for delta in gone if came else ():
            ids = set(self._history.deltas.ids(delta.key).removed)
            distinctive = (holders[entry] for entry in ids if len(holders.get(entry, ())) <= _MAX_FILES_WITH_ENTRY)
            candidates = Counter(path for paths in distinctive for path in paths if path not in taken)
            for path, shared in candidates.most_common(1):
                if shared >= _MIN_SHARED * max(len(ids), sizes[path]):
                    pairs[delta.path] = path
                    taken.add(path)
        return pairs
