"""The GitHub App."""
