"""Whole tasks: each loads, decides and applies. The CLI, the Action and the App all call these."""
