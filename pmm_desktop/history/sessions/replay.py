"""Work out one file's text before and after each tool call that touched it, as far as that can be known.

A write or a read shows the whole text. An edit doesn't, so it must be applied to the text before it, or reversed on the
text after it. In between, a person or a program may have changed the file without a trace.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, pairwise, takewhile

from msgspec import Struct

from pmm_desktop.agents.claude_code import STAMPED_KEYS
from pmm_desktop.agents.tool_calls import Effect
from pmm_desktop.history.sessions.patching import is_result_of, redone, undone
from pmm_desktop.history.sessions.texts import GONE, Text, Texts

#: For this many milliseconds after a file's text is known, we assume that nobody else changed the file.
_UNDISTURBED_MS = 120_000
#: A snapshot's time is rounded down to whole seconds.
_CLOCK_STEP_MS = 1000
#: A snapshot may have read its files this long before its time.
_READ_DELAY_MS = 2000
#: Spaces, quotes and backslashes are ignored in front matter, since Claude Code reformats it when it adds its stamp.
_FORMATTING = re.compile(r"""[ "'\\]""")


class MomentKind(Enum):
    #: A snapshot, a commit or the disk has the file's exact bytes.
    COPY = auto()
    READ = auto()
    CHANGE = auto()
    #: A shell command names the file. A command that removes it may have failed without saying so.
    SHELL = auto()
    SHELL_REMOVAL = auto()


class Moment(Struct, eq=False):
    """One event in a file's history: a tool call on the file, or a copy of it. Times are in Unix milliseconds."""

    kind: MomentKind
    began: int
    time: int
    #: The file's text before and after the event. None while it is not known.
    before: Text | None = None
    after: Text | None = None
    effect: Effect = Effect()
    #: False if the text was rebuilt by applying or reversing edits, and nothing else confirms the result.
    is_confirmed: bool = True

    @property
    def is_edit(self) -> bool:
        return bool(self.effect.edits or self.effect.appended)


def replay(moments: list[Moment], pool: Texts) -> None:
    """Work out a file's text before and after each of `moments` (its tool calls and saved copies), where possible.

    The texts are kept in `pool`. For a copy that only repeats the text of a tool call, both are set to None.
    """
    exact = [moment for moment in moments if not moment.effect.is_from_start]
    _replay_exact(exact, pool)
    if moments and moments[0].effect.is_from_start:
        _use_text_from_start(moments[0], exact, pool)


def _use_text_from_start(given: Moment, later: list[Moment], pool: Texts) -> None:
    """Make the text that a session was given at its start the file's first version, if it has a line that then went.

    It is never a later version: it may be out of date, and would then seem to have lost the newer lines. Nor is it
    compared with a text that has front matter or comments, which the agent strips.
    """
    known = next((text for moment in later for text in (moment.before, moment.after) if text), GONE)
    if not known.length or known.front_matter or "<!--" in (known_text := known.value):
        return
    if any(line.strip() not in known_text for line in (given.effect.before or "").splitlines()):
        given.before = given.after = pool.of(given.effect.before)
        given.is_confirmed = False


def _replay_exact(moments: list[Moment], pool: Texts) -> None:
    for moment in moments:
        _complete(moment, pool)
    changes = [moment for moment in moments if moment.kind is MomentKind.CHANGE]
    # A copy made at about the time of a call may be from before or after it. Only the copy's text can show which.
    racing = {
        moment: near
        for moment in moments[:-1]
        if moment.kind is MomentKind.COPY and (near := _concurrent_changes(moment, changes))
    }
    proofs: dict[Moment, list[Text | None]] = defaultdict(list)
    for copy, near in racing.items():
        for change in near:
            proofs[change].append(copy.after)
    for change, texts in proofs.items():
        _match_edit_to_copies(change, texts, pool)
    line = [moment for moment in moments if moment not in racing and not moment.effect.is_masked]
    _judge_removals(line)
    _correct_truncated_reads(line)
    start, run = None, list[Moment]()
    for moment in line:
        if moment.kind is MomentKind.SHELL or (moment.is_edit and moment.before is None):
            run.append(moment)
        else:
            _rebuild(start, run, moment, proofs, pool)
            start, run = moment, []
    _rebuild(start, run, None, proofs, pool)
    for copy, near in racing.items():
        _confirm_with_copy(copy, near)
    without_shell = [moment for moment in moments if moment.kind is not MomentKind.SHELL]
    _unify_equal_texts([moment for moment in without_shell if not moment.effect.is_masked])
    # A read with masked credentials is used only if nothing else shows the text that a write replaced.
    for read, write in pairwise(without_shell):
        if read.effect.is_masked and write.effect.after is not None and write.before is None:
            read.before = read.after = pool.of(read.effect.before)
            read.is_confirmed = False


def is_same(one: Text | None, other: Text | None) -> bool:
    """Return whether two texts are equal apart from line ends and front matter, which Claude Code alters on a write."""
    return one is not None and other is not None and (one is other or one.body_id == other.body_id)


def _is_only_stamped(one: Text | None, other: Text | None) -> bool:
    return bool(one and other and is_same(one, other) and (one is other or _fields(one) == _fields(other)))


def _fields(text: Text) -> set[str]:
    lines = _FORMATTING.sub("", text.front_matter).split("\n")
    return {line for line in lines if line.strip("-") and not line.startswith(STAMPED_KEYS)}


def _complete(moment: Moment, pool: Texts) -> None:
    effect = moment.effect
    if moment.kind is MomentKind.READ and not effect.is_masked:
        moment.before = moment.after = pool.of(effect.before)
    elif moment.kind is MomentKind.CHANGE and moment.after is None:
        moment.before, moment.after = GONE if effect.creates else pool.of(effect.before), pool.of(effect.after)
        if effect.before is not None and effect.after is None:
            moment.after = pool.of(redone(effect.before, effect))
        elif moment.before is None and effect.after is not None and effect.patch:
            moment.before = pool.of(undone(effect.after, effect))


def _concurrent_changes(copy: Moment, changes: list[Moment]) -> list[Moment]:
    first = bisect_left(changes, copy.time - _READ_DELAY_MS, key=lambda change: change.time)
    return list(takewhile(lambda change: change.began - _CLOCK_STEP_MS <= copy.time, islice(changes, first, None)))


def _match_edit_to_copies(edit: Moment, texts: list[Text | None], pool: Texts) -> None:
    for text in texts if edit.is_edit and edit.before is None else ():
        after = pool.edited(text, edit.effect) if text and text is not GONE else None
        if after and after.length and any(is_same(after, other) for other in texts):
            edit.before, edit.after = text, after
            return


def _judge_removals(line: list[Moment]) -> None:
    """Decide whether each shell command to remove the file worked. If so it is a deletion, and if not a plain command.

    The command failed if the file's next event, other than a shell command, shows that the file still existed.
    """
    is_there = False
    for moment in reversed(line):
        if moment.kind is MomentKind.SHELL_REMOVAL:
            moment.kind, moment.after = (MomentKind.SHELL, None) if is_there else (MomentKind.CHANGE, GONE)
        elif moment.kind is not MomentKind.SHELL:
            is_there = moment.before not in (None, GONE) or bool(moment.effect.edits)


def _correct_truncated_reads(line: list[Moment]) -> None:
    for earlier, read, later in zip(line, line[1:], line[2:], strict=False):
        is_shorter = earlier.after and (read.after or GONE).length < earlier.after.length
        if read.kind is MomentKind.READ and is_shorter and is_same(earlier.after, later.before):
            read.before = read.after = earlier.after


def _rebuild(
    start: Moment | None, run: list[Moment], end: Moment | None, proofs: dict[Moment, list[Text | None]], pool: Texts
) -> None:
    """Work out the file's text before and after each edit in `run`, where possible.

    `run` is the edits and shell commands between the events `start` and `end`. `proofs` gives, for each edit, the texts
    of the copies of the file (such as snapshots) that were made at about the same time.
    """
    edits = [moment for moment in run if moment.is_edit]
    texts = list(_forwards(start, edits, pool))
    for at in reversed(range(1, len(texts))):
        shown = [*proofs.get(edits[at - 1], ()), end.before if end and at == len(edits) else None]
        if any(is_same(texts[at], text) for text in shown):
            _fill(edits[:at], texts, confirmed=at)
            start, run = edits[at - 1], run[run.index(edits[at - 1]) + 1 :]
            break
    commands = [at for at, moment in enumerate(run) if moment.kind is MomentKind.SHELL]
    first, last = run[: min(commands, default=len(run))], run[max(commands, default=-1) + 1 :]
    _rebuild_from_either_end(start, first, None if commands else end, pool)
    if commands:
        _rebuild_from_either_end(None, last, end, pool)


def _rebuild_from_either_end(start: Moment | None, edits: list[Moment], end: Moment | None, pool: Texts) -> None:
    """Fill in the texts of `edits` by applying them forwards from `start` and reversing them backwards from `end`.

    If the two directions disagree, someone else changed the file at an unknown point. Edits that could be on either
    side of that point are left unknown.
    """
    if not edits:
        return
    end = end if end and end.before not in (None, GONE) else None
    forwards = list(_forwards(start, edits, pool))
    fitting = sum(takewhile(bool, map(_fits, forwards[1:], edits)))
    close = min(fitting, _close_in_time(start, edits))
    taken = fitting if fitting == len(edits) and not end else close
    _fill(edits[:taken], forwards, confirmed=close)
    backwards, close = list(_backwards(end, edits[taken:], pool)), _close_in_time(end, edits[::-1])
    for at, (after, before) in enumerate(pairwise(backwards)):
        if at < max(close, len(edits) - fitting):
            edit = edits[-1 - at]
            edit.before, edit.after, edit.is_confirmed = before, after, at < close


def _fits(text: Text, edit: Moment) -> bool:
    return not edit.effect.patch or is_result_of(text.value, edit.effect)


def _forwards(start: Moment | None, edits: list[Moment], pool: Texts) -> Iterator[Text]:
    text = start.after if start else None
    for edit in (*edits, None):
        if text is None:
            return
        yield text
        text = pool.edited(text, edit.effect) if edit else None


def _backwards(end: Moment | None, edits: list[Moment], pool: Texts) -> Iterator[Text]:
    text = end.before if end else None
    for edit in (*reversed(edits), None):
        if text is None:
            return
        yield text
        text = pool.of(undone(text.value, edit.effect)) if edit and _fits(text, edit) else None


def _close_in_time(anchor: Moment | None, edits: list[Moment]) -> int:
    pairs = pairwise([anchor, *edits]) if anchor else ()
    return len(list(takewhile(lambda pair: abs(pair[1].time - pair[0].time) <= _UNDISTURBED_MS, pairs)))


def _fill(edits: list[Moment], texts: list[Text], *, confirmed: int) -> None:
    for at, edit in enumerate(edits):
        edit.before, edit.after, edit.is_confirmed = texts[at], texts[at + 1], at < confirmed


def _confirm_with_copy(copy: Moment, near: list[Moment]) -> None:
    """Confirm a tool call's result if `copy`, the file as a snapshot, a commit or the disk had it, has the same text.

    `near` holds the calls that changed the file at about the time of the copy. If the copy only repeats the text before
    or after such a call, the copy's texts are set to None, so that it adds no revision.
    """
    if made := next((change for change in reversed(near) if _is_only_stamped(change.after, copy.after)), None):
        made.after, made.is_confirmed = copy.after, True
    if made or any(
        _is_only_stamped(change.before, copy.after) and copy.time <= change.time + _CLOCK_STEP_MS for change in near
    ):
        copy.before = copy.after = None


def _unify_equal_texts(moments: list[Moment]) -> None:
    """Give consecutive events one text if theirs differ only in line endings or Claude Code's added front matter.

    Otherwise such a difference would show up in history as a revision.
    """
    alike: list[Moment] = []
    for moment in moments:
        last = alike[-1] if alike else None
        if last and moment.kind is MomentKind.CHANGE and moment.before is None and moment.after is not None:
            moment.before = last.after
        if last and _is_only_stamped(last.after, moment.before):
            if moment.kind is not MomentKind.COPY:
                moment.before = last.after
                moment.after = last.after if moment.kind is MomentKind.READ else moment.after
            elif all(earlier.kind is not MomentKind.COPY for earlier in alike):
                for earlier in alike:
                    earlier.before = earlier.before if earlier.kind is MomentKind.CHANGE else moment.after
                    earlier.after = moment.after
            if moment.kind is not MomentKind.CHANGE:
                alike.append(moment)
                continue
        if moment.after is not None or moment.kind is MomentKind.CHANGE:
            alike = [moment] if moment.after is not None else []
