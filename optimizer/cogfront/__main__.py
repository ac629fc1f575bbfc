from cogfront.cli import main

main()
