"""`pmm emerging` lists the projects found in the notes that the user has not yet promoted or dismissed."""

from pmm_desktop.cli.command import Output, Vault, report
from pmm_desktop.cli.options import AsJson, Limit


@report()
def emerging(vault: Vault, *, limit: Limit = None, json: AsJson = False) -> Output:
    """List the projects that you haven't promoted or dismissed."""
    from pmm_desktop.graph.attention import of_vault

    rows = [
        {
            "phrase": candidate.recurring.phrase,
            "journals": len(candidate.recurring.journals),
            "days": len(candidate.recurring.days),
            "files": candidate.files,
        }
        for candidate in of_vault.emerging(vault, limit)
    ]
    if json:
        return Output({"emerging": rows})
    lines = (f"{row['days']:>4} days  {row['journals']:>4} journals  {row['phrase']}" for row in rows)
    return Output("\n".join(lines) or "No project has enough days of work, or enough notes.")
