"""The tasks that an agent or a model can be given. Their steps are in the skill, which the MCP prompts quote."""

from pathlib import Path

from msgspec import Struct

SKILL_FOLDER = Path(__file__).with_name("pmm-memory")


class Task(Struct, frozen=True):
    #: Its heading in the skill, and the name of its MCP prompt.
    id: str
    title: str
    about: str
    #: What to do, as the end of a sentence. `{}` stands for the argument.
    order: str
    argument: str = ""
    about_argument: str = ""

    def sentence(self, argument: str, memory: str) -> str:
        """What the owner pastes to their agent."""
        order = self.order.format(argument)
        return f"Use pmm-desktop on the memory at {memory}: {order}. Propose the changes there, and edit no file."

    def prompt(self, argument: str) -> str:
        """The task with all its steps, for an agent that lacks the skill."""
        skill = (SKILL_FOLDER / "SKILL.md").read_text("utf-8")
        common, *sections = skill.partition("\n# ")[2].partition("\n\n")[2].split("\n## ")
        steps = next(section.removeprefix(self.id) for section in sections if section.startswith(f"{self.id}\n"))
        return f"Please {self.order.format(argument)}.\n\n{common}\nThe task: {steps.strip()}"


OUTDATED = Task(
    "outdated",
    "Find what is out of date",
    "Compare what is loaded with what later notes say, and correct it.",
    "find what is out of date or contradictory",
)
FIT = Task(
    "fit",
    "Fit the context into fewer tokens",
    "Move and shorten text, and keep every rule.",
    "fit the context into {} tokens",
    "tokens",
    "the most tokens that may load at the start",
)
MERGE = Task("merge", "Merge repeated notes", "Join the notes that are on one matter.", "merge repeated notes")
FIX = Task(
    "fix",
    "Put a finding right",
    "Mend the cause of one row of the Inbox.",
    "put the finding {} right",
    "finding",
    "the finding's id",
)
SUBJECTS = Task(
    "subjects",
    "Name and describe the subjects",
    "Give each project, person and tool its right name, and a line on what it is.",
    "name and describe the subjects",
)
TASKS = (OUTDATED, FIT, MERGE, FIX, SUBJECTS)
