"""`pmm correct` lists the copies of a line, or corrects the line and its copies as one repair."""

from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.options import DryRun
from pmm_desktop.cli.running import work_out
from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.passage import Passage


@action()
def correct(
    loader: Loader,
    place: Annotated[str, Option("the line that states the fact, such as MEMORY.md:12", "FILE:LINE")],
    text: Annotated[str, Option("that line as it should be (default: list its copies)", "TEXT")] = "",
    *,
    all: Annotated[bool, Option("also change journals, and the other copies that are left by default")] = False,
    dry_run: DryRun = False,
) -> None:
    """Correct a fact in every note that states it."""
    from pmm_desktop.cli.repairing import carry_out
    from pmm_desktop.proposals.reading import note_named
    from pmm_desktop.repair.everywhere import copies_of, line_at
    from pmm_desktop.repair.planning import plan
    from pmm_desktop.repair.repairs import CorrectFact, Edit

    file, _, number = place.rpartition(":")
    if not number.isdecimal():
        raise PmmError(f"{place!r} names no line. Write it as FILE:LINE, such as MEMORY.md:12.")
    line = work_out(loader, lambda vault: line_at(vault, Passage(note_named(vault, file), int(number))))
    bullet = line.text.removesuffix(without_marker(line.text))
    corrected = bullet + without_marker(display_name(text)) if text else line.text
    copies = loader.run(copies_of, line, corrected)
    chosen = [copy for copy in copies if copy.corrected and (all or not copy.caveat)]
    for copy in (copy for copy in copies if copy not in chosen):
        caveat = f" ({'left: ' * bool(text)}{copy.caveat})" if copy.caveat else ""
        terminal.say(f"{copy.place.citation}{caveat}: {' '.join(copy.place.text.split())}")
    if text:
        edits = (Edit(line, corrected), *(Edit(copy.place, copy.corrected) for copy in chosen))
        carry_out(loader, loader.run(plan, CorrectFact(edits)), dry_run=dry_run, can_choose=False)
    elif not copies:
        terminal.say("No other line seems to state it.")
