"""What the rankers of a stock see and how they score it. They propose; the rules of the `stock` pack decide."""
