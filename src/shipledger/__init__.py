"""Enforce a deferred-work ledger on pull requests, issues and releases."""

__version__ = "0.1.0"
