"""The council: a simulated year, and the cost of recall."""
