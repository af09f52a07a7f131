from pmm_desktop.ui.state import Place
from tests.support import Folder


def names(app):
    """The project's name in the header, and its agent's in the Overview."""
    return app.window.header.name.text(), app.window.overview.text.toPlainText().strip().partition(" · ")[0]


def test_the_window_names_the_project_and_its_agent_and_keeps_a_correction(launch, sample):
    vault, app = sample("openclaw"), launch()
    assert (app.open(vault).window.windowTitle(), *names(app)) == ("Otter — PMM Desktop", "Otter", "OpenClaw")
    app.act("Read as: Notes").until(lambda: "DREAMS.md" in app.nodes())
    assert names(app.settle()) == ("studio", "Notes")
    app.close()

    app = launch().open(vault)
    choices = [action.text() for action in app.window.menus.agents.actions() if action.isChecked()]
    assert (choices, app.window.menus.agents.actions()[0].text()) == (["Notes"], "Automatic (OpenClaw)")
    app.act("Read as: Automatic").until(lambda: names(app) == ("Otter", "OpenClaw"))


def test_generated_files_are_hidden_until_asked_for(app, sample):
    generated = {"DREAMS.md", "memory/dreaming/2026-03-10.md", "Glaze dream"}
    assert not generated & app.open(sample("openclaw")).nodes()
    before = app.positions()
    assert None not in [x for x, _ in before.values()]
    app.click(app.place_of("#groups .chip", "Generated"))
    app.until(lambda: generated <= app.nodes())
    assert app.settle().positions() == before


def test_the_legend_has_the_types_that_notes_declare_as_they_come(app, sample):
    def groups():
        return app.js(
            "Object.fromEntries(graph.shown.scene.nodes.map(n => [n.id, graph.shown.scene.groups[n.group].id]))"
        )

    vault = sample("claude-code")
    assert "Feedback" in app.open(vault).text("groups")
    vault.write({"kiln.md": "---\ntype: project\n---\n"})
    app.until(lambda: "Project" in app.text("groups"))
    assert (groups()["kiln.md"], groups()["user.md"]) == ("project", "user")


def test_the_inbox_follows_the_agents_configuration(app, sample):
    vault = sample("openclaw", "user/.openclaw/workspace").write({"SOUL.md": "Be brief.\n" * 100})
    state = Folder(vault.path.parent).write({"openclaw.json": "{}"})
    assert "SOUL.md never loaded" not in "".join(app.open(vault).inbox())
    state.write({"openclaw.json": "{agents: {defaults: {bootstrapMaxChars: 500}}}"})
    assert "only 500 characters" in app.choose(Place.INBOX, "SOUL.md never loaded").note.text()
