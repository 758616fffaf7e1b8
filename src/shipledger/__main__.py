from shipledger.cli import main

main()
