"""The only package that talks to GitHub. It returns our own types and raises our own errors."""
