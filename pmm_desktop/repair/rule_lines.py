"""Find the entries of a file that are rules, by their own words or by what they stand under."""

import posixpath
import re

from pmm_desktop.agents.agent import Agent, Concern
from pmm_desktop.repair.outline import TOP
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.markup import ends_in_a_colon
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.rules import announces_rules, is_rule, obliges

#: Instructions are often grouped by a tag on a line of its own, such as `<important_rules>`.
TAG_LINE = re.compile(r"^[ \t]*<(/?)([A-Za-z][\w-]*)[^<>\n]*>[ \t]*$", re.MULTILINE)
#: The characters of a rule that a warning quotes.
LONGEST_QUOTED = 80


def rules_in(now: FileVersion, agent: Agent) -> set[int]:
    """Return the positions of the rules, and of the headings and lead-ins that announce rules."""
    name = posixpath.splitext(posixpath.basename(now.path))[0].lower()
    about_conduct = (*agent.files_for.get(Concern.VOICE, ()), *agent.files_for.get(Concern.PREFERENCES, ()))
    rules = {TOP} if name in about_conduct or announces_rules(name) else set()
    open_tags = set[str]()
    for at, entry in enumerate(now.entries):
        for closes, tag in TAG_LINE.findall(entry.text) if entry.kind is not Kind.CODE else ():
            open_tags = open_tags - {tag} if closes else open_tags | set(filter(announces_rules, [tag]))
        if entry.kind in (Kind.FRONT_MATTER, Kind.COMMENT):
            continue
        if open_tags or now.outline.parents[at] in rules or _is_rule_by_itself(now, at):
            rules.add(at)
    return rules - {TOP}


def _is_rule_by_itself(now: FileVersion, at: int) -> bool:
    entry = now.entries[at]
    if entry.kind is Kind.CODE:
        return obliges(entry.text)  # A comment such as "# Run the tests" only describes its command.
    if now.outline.blocks[at].is_caption or ends_in_a_colon(entry.text):
        return announces_rules(entry.text)
    return is_rule(entry.text)
