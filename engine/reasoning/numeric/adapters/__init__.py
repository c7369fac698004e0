"""What `forge` needs to know of a data set, and the adapters for FinQA, GSM8K and text-to-SQL."""
