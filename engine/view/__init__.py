"""The read model: a state and its beliefs as sorted tables, the matcher that joins them, and their place on disk."""
