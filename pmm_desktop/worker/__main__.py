from pmm_desktop.worker.server import main

main()
