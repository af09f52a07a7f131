"""Keep a test, or a fixture that tests share, away from the real user's files and agents."""

import os

OF_THE_USER = ("WORKSPACE_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS", "LOCALAPPDATA")


def isolate_from_the_user(monkeypatch, folder):
    """Put the user's home folder and the app's own folder in `folder`. Returns the app's own folder."""
    monkeypatch.setenv("PMM_DESKTOP_HOME", str(folder / "state"))
    monkeypatch.setenv("HOME", str(folder / "user"))
    monkeypatch.setenv("PMM_DESKTOP_SYSTEM_ROOT", str(folder))
    for name in list(os.environ):
        if (
            name.startswith(
                ("OPENCLAW_", "CLAUDE_", "CODEX_", "HERMES_", "GEMINI_", "LETTA_", "SERENA_", "BASIC_MEMORY_")
            )
            or name in OF_THE_USER
        ):
            monkeypatch.delenv(name)
    return folder / "state"
