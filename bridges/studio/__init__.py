"""The studio: a web page on the REST API. Importing this package needs the `serve` extra."""

from bridges.studio.app import create_studio

__all__ = ["create_studio"]
