"""`python -m pmm_desktop.tray` starts the tray. The user's start-at-login entry holds this module's name."""

import sys

from pmm_desktop.ui.tray.main import main

sys.exit(main())
