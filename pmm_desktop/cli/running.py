"""Run a command: open its vault, mask credentials in all that it prints, and warn of what could not be read."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Command, Kind, Loader, Output, Vault
from pmm_desktop.cli.options import Force, Transcripts
from pmm_desktop.credentials.mask import BY_SIGHT, UNMASKED, Encoded, Mask, with_masked_errors
from pmm_desktop.problems import PmmError, Stage

P = ParamSpec("P")
T = TypeVar("T")
NO_HISTORY = "This vault has no commits and no snapshots. Run pmm snapshot to begin its history."


def run(command: Command, options: dict[str, Any]) -> int:
    """Run a command with its parsed options, and return the exit status."""
    if command.kind is Kind.PROGRAM:
        return command.function(**options) or 0
    return run_on_folder(command, **options)


def run_on_folder(
    command: Command, folder: Path | None, *, force: Force, transcripts: Transcripts = None, **options: object
) -> int:
    """Run a command on the vault at `folder`, and return the exit status.

    This signature also defines the --force and --transcripts options, which every command that takes a FOLDER gets.
    """
    if not folder:
        assert command.without_folder
        refuse_transcripts(transcripts)
        return _print(command.without_folder(**options), command)
    with (
        opened(named_root(folder, force=force), transcripts, is_masked=command.is_masked) as loader,
        _paths_from(folder, loader),
    ):
        if command.kind is Kind.ACTION:
            return command.function(loader, **options) or 0
        return _print(work_out(loader, command.function, **options), command)


@contextmanager
def opened(root: Path, transcripts: Path | None = None, *, is_masked: bool = True) -> Iterator[Loader]:
    """Open a vault for a `with` block, and mask the vault's credentials in the block's output and errors.

    If not `is_masked`, skip the search for the vault's credentials. Text that looks like a credential is still masked.
    """
    from pmm_desktop.service.opening import open_vault
    from pmm_desktop.vault.masking import mask_for

    with closing(open_vault(root, transcripts)) as loader:

        def mask() -> Mask:
            return terminal.follow(loader.in_slices(mask_for)) if is_masked else BY_SIGHT

        with terminal.masking(mask), with_masked_errors(mask):
            yield loader


def _paths_from(folder: Path, loader: Loader) -> AbstractContextManager[None]:
    """Have the paths that are printed start from the FOLDER that the user named."""
    from pmm_desktop.files.roots import named_folder
    from pmm_desktop.vault.paths import relative_paths, with_relative_paths

    start = loader.start = named_folder(folder)
    return terminal.rewriting_paths(
        lambda text: loader.run(relative_paths, start).in_text(text),
        lambda data: loader.run(with_relative_paths, data, start),
    )


def work_out(loader: Loader, feature: Callable[Concatenate[Vault, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Return the result of the read-only `feature(vault, ...)`. Show its progress, then warn of what was unreadable."""
    result = terminal.follow(loader.in_slices(feature, *args, **kwargs))
    warn_of_problems(loader)
    return result


def load(loader: Loader, stage: Stage) -> None:
    terminal.follow(loader.load(stage))
    warn_of_problems(loader)


def warn_of_problems(loader: Loader) -> None:
    for problem in loader.run(lambda _: loader.problems):
        terminal.warn(problem)


def named_root(folder: Path, *, force: bool) -> Path:
    """Return the root of the vault that holds `folder`. A home or system folder is refused, unless `force`."""
    from pmm_desktop.files.roots import find_root, is_too_broad

    if is_too_broad(root := find_root(folder)) and not force:
        raise PmmError(f"{root} is a home or system folder. Name the vault inside it, or add --force.")
    return root


def refuse_transcripts(transcripts: Path | None) -> None:
    """Raise PmmError if --transcripts was given. Call this when the user gave no FOLDER, which that option needs."""
    if transcripts:
        raise PmmError("--transcripts needs a FOLDER, to say whose they are.")


def _print(output: Output, command: Command) -> int:
    for warning in output.warnings:
        terminal.warn(warning)
    mask = None if command.is_masked else UNMASKED
    if isinstance(output.result, str):
        terminal.say(output.result, mask=mask)
    elif isinstance(output.result, Encoded):
        terminal.write(output.result)
    else:
        terminal.write_json(output.result, mask=mask)
    return output.exit_status
