from pmm_desktop.service.server import main

main()
