"""What the packaged programs run. They share one bundle, and tell by their name which of them was started."""

import sys
from pathlib import Path

if sys.argv[1:] == ["--worker"]:
    from pmm_desktop.worker.server import main as serve

    serve()
elif Path(sys.executable).stem == "pmm":
    from pmm_desktop.cli.main import main as command

    sys.exit(command())
else:
    from pmm_desktop.ui.launch import main as window

    sys.exit(window())
