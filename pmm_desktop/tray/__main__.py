import sys

from pmm_desktop.tray.main import main

sys.exit(main())
