"""The release, apart, so that any layer can name it."""

__version__ = "0.4.0"
