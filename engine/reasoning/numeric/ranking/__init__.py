"""What the rankers of a stock see and how they score it. They choose the finalists for the `stock` pack."""
