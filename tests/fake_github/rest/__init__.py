"""The endpoints, one module a resource. Importing a module registers its routes."""

from . import actions, app, checks, comments, commits, git_data, issues, labels, pulls, repos  # noqa: F401
from .routing import dispatch

__all__ = ["dispatch"]
