"""The HTTP server under load, on loopback."""
