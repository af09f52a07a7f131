"""The forms in which a query and an entry are compared."""

from pmm_desktop.text.words import fold


def flat(text: str) -> str:
    """The form in which texts are compared for an exact match: without case, accents, line breaks or bold."""
    return " ".join(fold(text).replace("**", "").split())


def fold_in_place(text: str) -> str:
    """Folded, with each character where it was."""
    folded = fold(text)
    return folded if len(folded) == len(text) else "".join(fold(character)[:1] or " " for character in text)
