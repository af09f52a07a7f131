"""How a command is declared. One function gives its options, its help, its JSON and its MCP tool.

The function is named after the command, and is in the file of that name in `commands/`. Its docstring is the help.
Each parameter is annotated with an `Option`: one before `*` is given by position, and one after it as `--name`.
The function imports what it needs inside its body, so `pmm --help` and the MCP server load no vault-reading code.
"""

import inspect
import pkgutil
from collections.abc import Callable
from enum import Enum, auto
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from msgspec import Struct

from pmm_desktop.cli import commands
from pmm_desktop.problems import Problem

if TYPE_CHECKING:
    from pmm_desktop.vault.loader import Loader
    from pmm_desktop.vault.vault import Vault
else:
    Loader = Vault = object

__all__ = ["Command", "Json", "Kind", "Loader", "Option", "Output", "Tool", "Vault", "action", "program", "report"]

F = TypeVar("F", bound=Callable[..., Any])
Json = dict[str, Any]


class Option(Struct, frozen=True):
    """The help and parsing of one command parameter. A `bool` parameter is a switch; a tuple takes several values."""

    help: str = ""
    metavar: str | None = None
    #: Turns the typed text into the value. Raises ValueError, with a message for the user.
    parse: Callable[[str], object] | None = None
    choices: tuple[str, ...] | None = None
    #: The flag, where it is not the parameter's name.
    flag: str = ""


class Parameter(Struct, frozen=True):
    name: str
    type: Any
    option: Option
    is_positional: bool
    #: `inspect.Parameter.empty` if it must be given.
    default: object


class Output(Struct, frozen=True):
    """The return value of a `@report` command: what to print, the warnings, and the exit status."""

    #: Text, a value to print as JSON, or JSON that is encoded and masked already.
    result: str | Json | bytes
    warnings: list[str | Problem] = []
    exit_status: int = 0


class Tool(Struct, frozen=True):
    """Offers a `@report` command to agents as an MCP tool, which takes the same options and returns shortened JSON."""

    name: str
    #: What the agent is told of it.
    description: str
    #: Makes the JSON fit for an agent. It gets the JSON and the call's arguments.
    reshape: Callable[[Json, Json], Json] = lambda result, _arguments: result
    #: Lists are cut to this length.
    most_rows: int = 25
    #: Whether the agent can ask for fewer rows with `limit`.
    has_limit: bool = False
    #: Whether the command gives one page at a time, which is then not cut.
    is_paged: bool = False


class Kind(Enum):
    REPORT = auto()
    ACTION = auto()
    PROGRAM = auto()


class Command(Struct, frozen=True):
    function: Callable[..., Any]
    kind: Kind
    #: A function in place of a `Tool` is a tool over all served vaults. It takes `ServedVaults`, and then its options.
    tool: Tool | Callable[..., Json] | None = None
    #: False if it prints the owner's own text as it is. Its warnings are then masked only by what they look like.
    is_masked: bool = True
    #: What a report does when no FOLDER is given. It takes the same options. Without it, FOLDER is required.
    without_folder: Callable[..., Output] | None = None
    #: Whether its tool stores something in the app's data. No tool writes in a vault.
    tool_stores: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def parameters(self) -> list[Parameter]:
        return parameters_of(self.function)


_declared: dict[str, Command] = {}


def report(
    *, tool: Tool | None = None, is_masked: bool = True, without_folder: Callable[..., Output] | None = None
) -> Callable[[F], F]:
    """Declare a command that only reads a vault. The decorated function takes the `Vault` and returns an `Output`."""
    return lambda function: _declare(function, Command(function, Kind.REPORT, tool, is_masked, without_folder))


def action(
    *, tool: Callable[..., Json] | None = None, is_masked: bool = True, tool_stores: bool = False
) -> Callable[[F], F]:
    """Declare a command that changes something, or that does its own printing.

    The decorated function takes a `Loader`, and may return an exit status.
    """
    return lambda function: _declare(function, Command(function, Kind.ACTION, tool, is_masked, tool_stores=tool_stores))


def program(*, tool: Callable[..., Json] | None = None) -> Callable[[F], F]:
    """Declare a command that is not run on a single vault. The decorated function takes only the command's options."""
    return lambda function: _declare(function, Command(function, Kind.PROGRAM, tool))


def command_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(commands.__path__)]


def command_named(name: str) -> Command:
    import_module(f"{commands.__name__}.{name}")
    return _declared[name]


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """The parameters of a function that are annotated with an `Option`."""
    parameters = []
    for name, parameter in inspect.signature(function).parameters.items():
        match get_args(parameter.annotation):
            case (type_, Option() as option):
                is_positional = parameter.kind is not parameter.KEYWORD_ONLY
                parameters.append(Parameter(name, type_, option, is_positional, parameter.default))
    return parameters


def _declare(function: F, command: Command) -> F:
    _declared[command.name] = command
    return function
