"""Accuracy at each integrity level, on recorded solutions of pairs of models."""
