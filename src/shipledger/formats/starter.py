"""The format in which a repository starts its first ledger."""

from shipledger.formats.unforget.starter import PATH, USES, blank, most_urgent_target

__all__ = ["PATH", "USES", "blank", "most_urgent_target"]
