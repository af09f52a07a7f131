from pmm_desktop.ui.dialogs.preferences import PreferencesDialog
from tests.snapshots import prose, record, set_cap, store_of


def test_a_store_over_its_cap_is_reported_until_old_lost_text_is_dropped(app, vault):
    def is_reported():
        return any("over their cap" in str(problem) for problem in app.state.connection.status.problems)

    set_cap(1)
    record(vault, ({"draft.md": f"{prose(number, 20_000)}\n"} for number in range(12)))
    app.open(vault).until(is_reported)
    dialog = app.act("Edit: Preferences…").dialog(PreferencesDialog)
    app.until(dialog.drop.isEnabled)
    dialog.cap.setValue(2)
    assert not dialog.drop.isEnabled()
    dialog.cap.setValue(1)
    dialog.drop.click()
    app.confirm(app.dialog())
    app.until(lambda: not dialog.drop.isEnabled() and not is_reported())
    assert store_of(vault).size() < 2**20
