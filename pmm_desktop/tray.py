"""`python -m pmm_desktop.tray` starts the tray icon. Users' start-at-login settings name this module, so it stays."""

import sys

from pmm_desktop.ui.tray.main import main

sys.exit(main())
