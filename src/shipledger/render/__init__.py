"""Turns results into text. Each medium does its own escaping, so that ledger text stays text."""
