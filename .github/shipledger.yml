# The ledger under examples/ is a demonstration, so ours is named.
version: 1
ledgers: [UNFORGET.md]
