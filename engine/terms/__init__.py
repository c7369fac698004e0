"""Values, exact numbers, their arithmetic, and the types of columns."""
