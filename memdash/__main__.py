from memdash.cli.main import main

main()
