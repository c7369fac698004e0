"""Seeded simulations of learning: a policy that drifts, and extractions that are wrong. No model is run."""
