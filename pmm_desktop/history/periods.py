"""The periods of history that the user can ask for."""

from msgspec import Struct


class Steps(Struct, frozen=True):
    """The period from revision number `first` to `last`, both included. Negative numbers count from the end."""

    first: int = 0
    last: int = -1


class Day(Struct, frozen=True):
    step: int = -1


class Week(Struct, frozen=True):
    """The calendar week, Monday to Sunday, that contains revision number `step`."""

    step: int = -1


class LastWeek(Struct, frozen=True):
    """The period of seven days that ends with the newest revision."""


class SinceLastLook(Struct, frozen=True):
    """The period since the user last marked the changes as seen."""


class Alerted(Struct, frozen=True):
    """The period of history from the earliest loss that alert `number` reported to the user, until now."""

    number: int


Period = Steps | Day | Week | LastWeek | SinceLastLook | Alerted
