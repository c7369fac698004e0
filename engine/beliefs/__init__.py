"""What holds: derived by clingo in bulk, and kept up to date by following small changes."""
