"""A made-up OpenClaw workspace with two projects, an owner, a tool, a skill and a scheduled job."""

KILN, GUIDE = "projects/solar-kiln/README.md", "field-guide/plan.md"
STOCK = "## Next Steps\n\n- Read the heartbeat file and follow it strictly.\n\n## Disk Report\n\nAll volumes healthy.\n"
DAYS = {
    "2026-03-02": "## Solar Kiln\n\nSketched the Solar Kiln with Ana, and told her on Telegram.",
    "2026-03-03": "## Solar Kiln mirrors\n\nOrdered forty mirrors for the solar kiln. Ana paid, see mirrors.md.",
    "2026-03-09": "## Monday\n\nA cloud ruined the first SolarKiln firing. We tell Ana by Telegram.",
    "2026-04-20": "## Field Guide\n\nBegan the Field Guide to local clays with Ana, in plan.md and clays.md.",
    "2026-04-21": "## Field Guide\n\nDug two samples for the Field Guide, and fired them in the Solar Kiln.",
    "2026-04-27": "## Monday\n\nSent the Field Guide to the printer, and a Telegram message to Ana.",
}
NOTES = {
    "SOUL.md": "# Soul\n\nBe brief.\n",
    "IDENTITY.md": "- **Name:** Heron\n",
    "USER.md": "# User\n\n- **Name:** Ana Reyes\n",
    "MEMORY.md": "# Memory\n\n## Active Projects\n\n### Solar Kiln\n\n"
    "- The Solar Kiln fires small pots with sunlight and forty mirrors.\n"
    "- Never look at the focus of the mirrors without goggles.\n",
    KILN: "# Solar Kiln\n\nA kiln on the shed roof, which needs no fuel at all.\n",
    "projects/solar-kiln/mirrors.md": "# Mirrors\n\nForty tiles of bathroom glass.\n",
    "notes/cracks.md": "# Cracks\n\nThe Solar Kiln cools fast. Solar Kiln pots crack, so shade the Solar Kiln.\n",
    GUIDE: "# Plan\n\nTwelve clays from the valley, with a page for each of them.\n",
    "field-guide/clays.md": "# Clays\n\nRed, blue and white.\n",
    "notes/shopping.md": "# Shopping\n\nMilk and eggs.\n",
    "skills/pdfcrunch/SKILL.md": "---\nname: pdfcrunch\n---\n\n# Pdfcrunch\n\nPdfcrunch shrinks documents.\n",
}


def write_workshop(vault):
    return vault.write(NOTES | {f"memory/{day}.md": f"{text}\n\n{STOCK}" for day, text in DAYS.items()})


def commit_workshop(vault):
    """The kiln in March, and the guide in April."""
    journals = {day: {f"memory/{day}.md": f"{text}\n\n{STOCK}"} for day, text in DAYS.items()}
    guide = {path: text for path, text in NOTES.items() if path.startswith("field-guide")}
    for day, journal in journals.items():
        notes = {"2026-03-02": {p: t for p, t in NOTES.items() if p not in guide}, "2026-04-20": guide}.get(day, {})
        vault.commit(journal | notes, when=f"{day}T12:00:00Z")
    return vault
