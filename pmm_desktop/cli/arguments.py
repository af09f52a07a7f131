"""Build the command line's parser from the commands' declarations."""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, get_origin

from pmm_desktop import __version__
from pmm_desktop.cli.command import Command, Kind, Parameter, command_named, command_names, parameters_of
from pmm_desktop.cli.running import run_on_folder
from pmm_desktop.problems import PmmError

_EXAMPLES = """examples:
  pmm vaults
  pmm query ~/.openclaw/workspace "why did we drop redis"
  pmm subjects ~/.openclaw/workspace
  pmm digest . --since 2026-03-01
  pmm check ~/.claude/projects/my-app/memory

exit status: 0 on success, 1 when check finds something, 2 on bad input.
The window is a command of its own: pmm-desktop [FOLDER] [--demo]"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PmmError(f"{message}. See {self.prog} --help.")


def parse_arguments(arguments: list[str]) -> tuple[Command, dict[str, Any]]:
    """Return the command that `arguments` name, and its options' values by parameter name. Raises PmmError."""
    parser = _Parser(
        prog="pmm",
        description="Look into an AI agent's markdown memory.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"PMM Desktop {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    names = command_names()
    # Only the help and an error need the commands that were not named.
    for name in arguments[:1] if arguments and arguments[0] in names else names:
        command = command_named(name)
        purpose = (inspect.getdoc(command.function) or "").partition("\n\n")[0]
        brief = f"{purpose[:1].lower()}{purpose[1:].removesuffix('.')}"
        _add_options(subparsers.add_parser(name, help=brief, description=purpose), command)
    values = vars(parser.parse_args(arguments))
    command = command_named(values.pop("command"))
    return command, {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def _add_options(parser: argparse.ArgumentParser, command: Command) -> None:
    parameters = command.parameters
    if command.kind is not Kind.PROGRAM:
        about = "the vault (default: all of pmm vaults)" if command.without_folder else "the vault"
        parser.add_argument(
            "folder", metavar="FOLDER", type=Path, nargs="?" if command.without_folder else None, help=about
        )
        parameters += parameters_of(run_on_folder)
    for parameter in parameters:
        option, settings = parameter.option, _settings_for(parameter)
        if parameter.is_positional:
            parser.add_argument(parameter.name, help=option.help, **settings)
        else:
            flag = option.flag or f"--{parameter.name.replace('_', '-')}"
            parser.add_argument(flag, dest=parameter.name, help=option.help, **settings)


def _settings_for(parameter: Parameter) -> dict[str, Any]:
    if parameter.type is bool:
        return {"action": "store_true"}
    option, is_required = parameter.option, parameter.default is inspect.Parameter.empty
    settings: dict[str, Any] = {"metavar": option.metavar, "choices": option.choices}
    if option.parse:
        settings["type"] = _with_own_message(option.parse)
    if get_origin(parameter.type) is tuple:
        several = {"nargs": "+" if is_required else "*"} if parameter.is_positional else {"action": "append"}
        return settings | several | {"default": []}
    if is_required:
        return settings
    return settings | {"default": parameter.default} | ({"nargs": "?"} if parameter.is_positional else {})


def _with_own_message(parse: Callable[[str], object]) -> Callable[[str], object]:
    """Wrap a parser so that argparse shows the message of its ValueError, and not a generic one."""

    def parsed(written: str) -> object:
        try:
            return parse(written)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return parsed
