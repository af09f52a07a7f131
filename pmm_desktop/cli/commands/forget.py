"""`pmm forget` erases a text from every note and from all that the app stores."""

from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.running import work_out
from pmm_desktop.text.decoding import display_name


@action()
def forget(
    loader: Loader,
    text: Annotated[str, Option("its case, punctuation and markup don't matter", "TEXT")],
    *,
    dry_run: Annotated[bool, Option("list its copies and print the difference, and change nothing")] = False,
) -> None:
    """Take a text out of every note, and out of all that the app stores, for good."""
    from pmm_desktop.repair import forgetting
    from pmm_desktop.repair.preview import patch_of

    planned = work_out(loader, forgetting.plan_forgetting, display_name(text))
    places = [f"  {place}" for place in planned.places]
    found = [f"“{planned.quote}” is in", *places, patch_of(planned.plan.edits)]
    # This is printed before the purge, since the mask knows a credential only until then.
    terminal.say("\n".join(found) if places else f"“{planned.quote}” is in no note.")
    terminal.say("Nothing was written or purged." if dry_run else loader.run(forgetting.forget, planned))
    terminal.say("\n".join(planned.remains))
