import pytest

from pmm_desktop.agents.openclaw import WORKSPACE_FOLDER
from pmm_desktop.text.parsing.declared_names import Names
from pmm_desktop.text.parsing.parser import parse
from pmm_desktop.text.parsing.resolve import Resolver

FILES = ["MEMORY.md", "AGENTS.md", "TOOLS.md", "README.md", "My Note.md", "v1.2 plan.md", "notes/a.md", "memory/b.md"]
RESOLVER = Resolver(
    dict.fromkeys([*FILES, "skills/x/SKILL.md", "skills/y/SKILL.md"], Names()), "vault", WORKSPACE_FOLDER
)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("[[A]]", ["notes/a.md"]),
        ("[[notes/a#Heading|alias]]", ["notes/a.md"]),
        ("[[v1.2 plan]]", ["v1.2 plan.md"]),
        ("[x](../My%20Note.md)", ["My Note.md"]),
        ("see MEMORY.md.", ["MEMORY.md"]),
        ("at a.md:12", ["notes/a.md"]),
        ("写入MEMORY.md，完成", ["MEMORY.md"]),
        ("AGENTS.md/TOOLS.md", ["AGENTS.md", "TOOLS.md"]),
        ("/home/x/.openclaw/workspace/notes/a.md", ["notes/a.md"]),
        ("read `My Note.md` and b.md", ["My Note.md", "memory/b.md"]),
        ("skills/x/SKILL.md", ["skills/x/SKILL.md"]),
        ("- My Note.md (edited)", ["My Note.md"]),
        ("- History/events → b.md", ["memory/b.md"]),
        ("- CI/CD notes are in My Note.md", ["My Note.md"]),
        ("[x](../v1.2%20plan) [y](run.sh) [z](../notes/)", ["v1.2 plan.md"]),
        ("@notes/a.md and `mem:notes/a`", ["notes/a.md", "notes/a.md"]),
        ("%% [[A]] %% [[My Note]] %% b.md %%", ["My Note.md"]),
        ("%%\n[[A]]\n\n# b.md\n%%\n\n[[My Note]]", ["My Note.md"]),
        ("```\n%% a diagram's comment\n```\n\n`%%` [[A]]", ["notes/a.md"]),
        ("SKILL.md", []),
        ("dashboard/README.md", []),
        ("https://example.org/README.md", []),
        ("memory/YYYY-MM-DD.md and notes/*.md", []),
        ("```\n[[ -f a ]] && cat MEMORY.md\n```", []),
    ],
)
def test_what_a_journal_line_means(text, meant):
    found = [RESOLVER.resolve(link, "memory/2026-03-01.md") for entry in parse(text) for link in entry.links]
    assert list(filter(None, found)) == meant


def test_bad_front_matter_costs_only_itself():
    entries = parse("---\nname: [unclosed\n---\n\nSee [[a]].\n")
    assert [link.target for entry in entries for link in entry.links] == ["a"]


def test_among_many_files_of_one_name_only_a_few_are_weighed():
    resolver = Resolver({f"skills/s{number}/SKILL.md": Names() for number in range(5000)})
    for text, meant in (("SKILL.md", "skills/s7/SKILL.md"), ("s4321/SKILL.md", "skills/s4321/SKILL.md")):
        [link] = parse(text)[0].links
        assert resolver.resolve(link, "skills/s7/SKILL.md") == meant
        assert sum(map(len, resolver.candidates(link, "skills/s7/SKILL.md"))) < 100
