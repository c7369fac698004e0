"""Every part that prompts a model, run on a few tasks each, to see whether it holds on a real one."""
