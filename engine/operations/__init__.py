"""What the command line, REST and MCP have in common: each operation's arguments, and what it does to a graph.

An operation is a dataclass whose fields are its arguments. A command in `engine.cli` or a function in `bridges.api`
that has a parameter of that class takes them all, and adds only how to reach the graph and how to show the result.
Every command imports from here, so nothing here imports pydantic or typer, or the reasoning until it runs.
"""
