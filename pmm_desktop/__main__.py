import sys

from pmm_desktop.ui.launch import main

sys.exit(main())
