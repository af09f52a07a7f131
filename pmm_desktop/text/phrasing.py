"""Small pieces of English for messages."""


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def first_and_others(first: str, *others: str) -> str:
    """Name the first file and count the others, as in "a.md and 2 other files"."""
    return f"{first} and {count(len(others), 'other file')}" if others else first
