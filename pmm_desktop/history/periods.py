"""The periods of history that the user can ask for."""

from msgspec import Struct


class Steps(Struct, frozen=True):
    """The period from step `first` to step `last`, both included. Negative steps count from the end."""

    first: int = 0
    last: int = -1


class Day(Struct, frozen=True):
    step: int = -1


class Week(Struct, frozen=True):
    """The calendar week, Monday to Sunday, that contains a step."""

    step: int = -1


class LastWeek(Struct, frozen=True):
    """The period of seven days that ends with the newest step."""


class SinceLastLook(Struct, frozen=True):
    """The period since the user last marked the changes as seen."""


class Alerted(Struct, frozen=True):
    """The period of the losses that one notification reported."""

    number: int


Period = Steps | Day | Week | LastWeek | SinceLastLook | Alerted
