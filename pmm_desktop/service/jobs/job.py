"""A job is a task made ready for a model: all that will be sent, masked, and what each reply may change.

A small model can't copy text exactly. So it is shown numbered items, and answers with a number and a new text.
"""

from msgspec import Struct

from pmm_desktop.proposals.request import Edit, Evidence
from pmm_desktop.proposals.tasks import Task


class Item(Struct, frozen=True):
    """Something that the model may change: a stretch of a note, or a subject."""

    #: As the model is shown it, without its number.
    shown: str
    file: str = ""
    old: str = ""
    subject: str = ""
    #: The passages that the model may cite, counted from 1.
    passages: tuple[Evidence, ...] = ()
    #: The edits that go with any change to it, such as emptying the notes that are merged into it.
    further_edits: tuple[Edit, ...] = ()


class Question(Struct, frozen=True):
    """One request to the model."""

    items: tuple[Item, ...]

    @property
    def prompt(self) -> str:
        return "\n\n".join(f"Item {number}: {item.shown}" for number, item in enumerate(self.items, 1))


class Job(Struct, frozen=True):
    task: Task
    #: The proposal's title.
    title: str
    instructions: str
    questions: list[Question]
    #: A sentence on what was chosen to be sent.
    about: str

    @property
    def sent_text(self) -> str:
        """All that will be sent, for the user to read."""
        requests = (f"── Request {number} ──\n{one.prompt}" for number, one in enumerate(self.questions, 1))
        return "\n\n".join([f"── With every request ──\n{self.instructions}", *requests])
