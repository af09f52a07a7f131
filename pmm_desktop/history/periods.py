"""The stretches of history that the user can ask for."""

from msgspec import Struct


class Steps(Struct, frozen=True):
    """From `first` to `last`, both included. Negative steps count from the end."""

    first: int = 0
    last: int = -1


class Day(Struct, frozen=True):
    step: int = -1


class Week(Struct, frozen=True):
    """From the Monday to the Sunday around a step."""

    step: int = -1


class LastWeek(Struct, frozen=True):
    """The seven days up to the newest step."""


class SinceLastLook(Struct, frozen=True):
    pass


class Alerted(Struct, frozen=True):
    """The losses that one notification told of."""

    number: int


Period = Steps | Day | Week | LastWeek | SinceLastLook | Alerted
