"""List an agent's skills. It is given each one's name and description at the start, and the rest when it uses one."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pmm_desktop.agents.gathering import SourceList
from pmm_desktop.agents.source import Loads
from pmm_desktop.text.parsing.front_matter import properties, split_front_matter

_LONGEST_DESCRIPTION = 1536


def add_skills(
    found: SourceList, folders: Iterable[Path], *, can_be_hidden: bool = True, needs_fields: bool = False
) -> None:
    """Add the skills in these folders. Of two with one name, the first wins.

    Only some agents let `disable-model-invocation` hide a skill, and some drop one that lacks a name or a description.
    """
    add, names = partial(found.add, is_measured=True), set[str]()
    for folder in folders:
        for location in sorted(folder.glob("*/SKILL.md")):
            front_matter = split_front_matter(found.text_of(location))
            fields = properties(front_matter) if front_matter else {}
            name = fields.get("name") or location.parent.name
            if needs_fields and not (fields.get("name") and fields.get("description")):
                add(location, Loads.NEVER, "A skill needs a name and a description")
                continue
            if name in names:
                add(location, Loads.NEVER, "Another skill has its name")
            elif can_be_hidden and fields.get("disable-model-invocation", "").lower() == "true":
                add(location, Loads.ON_DEMAND, "A skill that only you can call")
            else:
                description = " ".join(filter(None, map(fields.get, ("description", "when_to_use"))))
                listing = f"- {name}: {description[:_LONGEST_DESCRIPTION]}"
                add(location, Loads.START, "A skill's name and description", listing=listing)
            names.add(name)
        for location in sorted(folder.glob("*.md")):
            if location.name not in ("README.md", "SKILL.md"):
                add(location, Loads.NEVER, "A skill must be a SKILL.md in a folder of its own")
