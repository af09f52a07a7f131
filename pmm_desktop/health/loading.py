"""The lines that are on disk but past the limit of what the agent loads."""

from collections.abc import Callable, Collection, Iterable, Iterator

from msgspec import Struct

from pmm_desktop.health.finding import Finding, Rule
from pmm_desktop.storage.preferences import LoadProfile


class Unloaded(Struct, frozen=True):
    first: int
    last: int
    reason: str


def profile_for(paths: Collection[str], profiles: tuple[LoadProfile, ...]) -> LoadProfile | None:
    recognised = (profile for profile in profiles if profile.recognises(paths))
    return next(recognised, None) or next((profile for profile in profiles if not profile.recognised_by), None)


def unloaded_lines(
    paths: Iterable[str], read: Callable[[str], str], profile: LoadProfile | None
) -> dict[str, Unloaded]:
    if not profile:
        return {}
    spelled = {path.lower(): path for path in paths}
    found, left = {}, profile.total_characters
    for path in filter(None, (spelled.get(name.lower()) for name in profile.files)):
        text = read(path).rstrip()
        allowed, why = profile.max_characters or len(text), f"{profile.max_characters:,} characters of a file"
        if profile.total_characters and left < allowed:
            allowed, why = left, f"{profile.total_characters:,} characters of its start-up files in all"
        left -= min(allowed, len(text))
        cuts = [*_cut_at_end(text, profile)]
        if len(text) > allowed:
            head = allowed * profile.head_percent // 100
            cuts.append((head, len(text) - (allowed - head) - 1, why))
        if cuts:
            start, end, why = min(cuts)
            first = text.count("\n", 0, start + 1) + 1
            found[path] = Unloaded(first, max(first, text.count("\n", 0, end) + 1), f"{profile.name} loads only {why}")
    return found


def not_loaded(unloaded: dict[str, Unloaded]) -> Iterator[Finding]:
    for path, lines in unloaded.items():
        which = f"Lines {lines.first:,}–{lines.last:,} are" if lines.last > lines.first else f"Line {lines.first:,} is"
        yield Finding(Rule.NOT_LOADED, path, lines.first, f"{which} never loaded: {lines.reason}.")


def _cut_at_end(text: str, profile: LoadProfile) -> Iterator[tuple[int, int, str]]:
    lines, data = text.split("\n"), text.encode()
    if 0 < profile.max_lines < len(lines):
        yield len("\n".join(lines[: profile.max_lines])), len(text), f"the first {profile.max_lines:,} lines"
    if 0 < profile.max_bytes < len(data):
        kept = data[: profile.max_bytes].decode(errors="ignore")
        yield len(kept), len(text), f"the first {profile.max_bytes / 1000:g} KB"
