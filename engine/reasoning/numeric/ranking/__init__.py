"""What the rankers of a template library see and how they score it. They choose the finalists for the `stock` pack."""
