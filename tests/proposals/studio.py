"""An OpenClaw workspace with one outdated fact, which has copies."""

RULE = "- Never fire the kiln when nobody is in the building\n"
MEMORY = f"""# Memory

## Kiln

- The kiln fires to 1220 degrees on Fridays
- The spare thermocouple is in the blue drawer

## Rules

{RULE}- Always label glaze buckets, and wear a mask when mixing powder

## Suppliers

- Clay comes from Hartley and Sons, see [the orders](notes/orders.md)
"""
STUDIO = {
    "AGENTS.md": "# Agents\n\n**Ask first:**\n\n- Anything that leaves the studio\n- Discounts for wholesale buyers\n",
    "SOUL.md": "# Soul\n\n- Be brief\n",
    "MEMORY.md": MEMORY,
    "notes/firing.md": "# Firing\n\nOn Fridays the kiln fires to 1220 degrees.\n\nThe lease has 1220 square feet.\n",
    "notes/orders.md": "# Orders\n\nStoneware is ordered by the pallet.\n",
    "memory/2026-04-01.md": "- The kiln fires to 1220 degrees on Fridays, says Ana\n",
    "memory/2026-04-03.md": "- The kiln now fires to 1180 degrees on Fridays, since the glaze ran\n",
}
HOTTER = ("MEMORY.md", "fires to 1220 degrees", "fires to 1180 degrees")
ITS_COPY = ("notes/firing.md", "fires to 1220 degrees", "fires to 1180 degrees")
EVIDENCE = [{"file": "memory/2026-04-03.md", "quote": "now fires to 1180 degrees"}]


def commit_studio(folder):
    folder.commit({path: text for path, text in STUDIO.items() if "2026-04-03" not in path})
    folder.commit(STUDIO, when="2026-04-03T18:00:00+00:00")
    return folder


def statuses(pmm, folder):
    return [row["status"] for row in pmm.json("proposals", folder)["proposals"]]
