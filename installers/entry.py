"""The entry point of all the frozen programs. The executable's name and arguments decide which one runs."""

import os
import sys
from pathlib import Path

# The editor and the browser that the app starts must not load its bundled libraries.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"

if sys.argv[1:] == ["--worker"]:
    from pmm_desktop.service.server import main as serve

    serve()
elif sys.argv[1:] == ["--helper"]:
    from pmm_desktop.parallel import serve as help_out

    help_out()
elif sys.argv[1:2] == ["--tray"]:
    from pmm_desktop.ui.tray.main import main as tray

    sys.exit(tray())
elif Path(sys.executable).stem == "pmm" and sys.argv[1:2] != ["--window"]:
    from pmm_desktop.cli.main import main as command

    sys.exit(command())
else:
    from pmm_desktop.ui.launch import main as window

    sys.argv = [argument for argument in sys.argv if argument != "--window"]
    sys.exit(window())
