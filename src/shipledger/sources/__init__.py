"""The places that files are read from: a directory, a git commit, a commit on GitHub."""
