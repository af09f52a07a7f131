"""`pmm viz` writes the graph as one HTML page."""

from pathlib import Path
from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.options import ScopeName
from pmm_desktop.cli.running import work_out


@action()
def viz(
    loader: Loader,
    *,
    scope: ScopeName = "full",
    output: Annotated[Path | None, Option("default: in the cache folder", "FILE", Path)] = None,
    subjects: Annotated[bool, Option("draw it by subject, as the window does at first")] = False,
    no_open: Annotated[bool, Option("don't open a browser")] = False,
) -> None:
    """Write the graph as one self-contained HTML page, and open it."""
    import webbrowser

    from pmm_desktop.graph.exporting import export_page, page_path
    from pmm_desktop.graph.model import Scope
    from pmm_desktop.graph.scene.views import MemoryView
    from pmm_desktop.storage.output import write_output

    page = work_out(loader, export_page, MemoryView(Scope(scope), subjects))
    path = output or loader.run(page_path, Scope(scope))
    write_output(path, page, loader.root, unless_same=True)
    terminal.say(str(path.resolve()))
    if not no_open and not webbrowser.open(path.resolve().as_uri()):
        terminal.warn("No browser could be started. Open the file yourself.")
