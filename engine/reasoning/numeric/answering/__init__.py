"""Certified templates of methods, and the file that keeps them with their rankers and their report."""
