"""Numeric questions on documents: their quantities, formula templates, ranking, gates, votes and training."""
