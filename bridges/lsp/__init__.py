"""The language server. Only `server`, `session` and `wire` know the protocol; the rest work on texts and offsets."""
