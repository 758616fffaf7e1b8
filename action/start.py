"""Runs `shipledger action` from this checkout, on the packages that install.sh has laid out."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path += [str(Path(__file__).parents[1] / "src"), sys.argv[1]]
    sys.argv[1:] = ["action"]

    from shipledger.cli import main

    main()
