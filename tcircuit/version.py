"""The version of this package, which every saved network records."""

__version__ = "0.2.0.dev0"
