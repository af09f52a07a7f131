"""A call of a workspace in another process, written as if it were at hand."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar, cast

from pmm_desktop.service.messages import MethodCall

if TYPE_CHECKING:  # Importing it would load all that reads a vault.
    from pmm_desktop.workspace import Workspace

T = TypeVar("T")
#: One call of one method, as in `lambda workspace: workspace.read(place)`. So mypy checks its arguments and its result.
WorkspaceCall = Callable[["Workspace"], T]


class _Recorder:
    """Stands in for the workspace. A call of any method gives the message that asks the worker to make it."""

    def __init__(self, channel: str, *, writes: bool) -> None:
        self._channel, self._writes = channel, writes

    def __getattr__(self, method: str) -> Callable[..., MethodCall]:
        return lambda *arguments, **keywords: MethodCall(self._channel, method, arguments, keywords, self._writes)


def recorded(call: WorkspaceCall[object], channel: str = "", *, writes: bool = False) -> MethodCall:
    message = call(cast("Workspace", _Recorder(channel, writes=writes)))
    assert isinstance(message, MethodCall)
    return message
