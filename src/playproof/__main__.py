from playproof.cli.main import main

main()
