"""Every command: its module in this package, and its line in `tenet --help`, which so imports none of them.

The function has the command's name, unless the module has `SUBCOMMANDS`.
"""

GROUPS = {
    "Write and run rules": [
        ("init", "init", "Start a project with rules, data and tests"),
        ("check", "check", "Find mistakes in rule files and data files"),
        ("fmt", "fmt", "Format rule files"),
        ("solve", "solve", "Print the answer sets of a program"),
        ("query", "query", "Print what matches a pattern, or all that holds"),
        ("test", "test", "Run the tests in .test files"),
        ("repl", "repl", "Try facts, rules and queries, a line at a time"),
        ("studio", "studio", "Edit rules and see their results in a browser"),
        ("lsp", "lsp", "Run the language server, for an editor"),
        ("compile", "check", "Print the rules as plain clingo input"),
    ],
    "Explain results": [
        ("why", "explain", "Show the proof of an atom"),
        ("why-not", "explain", "Show why an atom does not hold"),
        ("why-fell", "explain", "Show which change made an atom stop holding"),
        ("what-if", "what_if", "Show what a change would do, without making it"),
        ("repairs", "explain", "Find the smallest changes that make an atom hold"),
    ],
    "Keep facts and rules in a ledger (--db FILE)": [
        ("tell", "change", "Add facts, or load rule files and data files"),
        ("retract", "change", "Remove facts"),
        ("unload", "change", "Remove a loaded file, with its rules and facts"),
        ("log", "history", "List the revisions"),
        ("diff", "history", "Compare two revisions or branches"),
        ("rollback", "history", "Go back to an earlier revision"),
        ("branches", "branches", "List the branches"),
        ("fork", "branches", "Start a branch"),
        ("forks", "forks", "Try several files, each on a branch of its own"),
        ("merge", "branches", "Merge another branch into this one"),
    ],
    "Back up, audit and share": [
        ("dump", "archive", "Export a ledger's state or history as text"),
        ("restore", "archive", "Make a new ledger from a dump"),
        ("verify", "archive", "Check a ledger's hashes, results and signatures"),
        ("keygen", "archive", "Make a key pair for signing a ledger"),
        ("pack", "pack", "List, check and start packs of reusable rules"),
        ("bundle", "bundle", "Share packs and template libraries as one file"),
    ],
    "Serve": [
        ("serve", "serve", "Serve a REST API and an OpenAI-compatible endpoint"),
        ("mcp", "mcp", "Serve a ledger to an agent, as MCP tools"),
    ],
    "Call models and tools from rules": [
        ("answers", "answers", "List the recorded answers of models and functions"),
        ("ask-again", "answers", "Repeat a call, and use the new answer"),
        ("override", "answers", "Replace a recorded answer with your own"),
        ("tools", "tools", "List the tools, and which are allowed"),
        ("approvals", "approvals", "Approve or deny the tool calls that are waiting"),
        ("run", "run", "Run rules or a plan on each row of a table"),
        ("items", "items", "Review the rows of a run"),
    ],
    "Check an agent's decisions and plans": [
        ("hint", "think", "List the choices that the rules allow"),
        ("propose", "think", "Add facts only if they pass the rules"),
        ("think", "think", "Let a model choose, until its choice passes the rules"),
        ("plan", "plan", "Keep steps that reopen when their facts change"),
        ("plan-sync", "plan_sync", "List the changes to the plan since you last asked"),
    ],
    "Reason with documents and models": [
        ("ask", "ask", "Answer a numeric question from a document"),
        ("train", "train", "Learn formula templates for `ask` from solved examples"),
        ("reason", "reason", "Solve a task with a strategy such as chain of thought"),
        ("chat", "chat", "Ask several models, and see what they agree on"),
        ("council", "council", "Have models debate a question, and grade them later"),
        ("learn", "learn", "Have a model write rules that pass your tests"),
        ("demo", "demo", "Analyse an invented annual report, offline"),
    ],
}

COMMANDS = {name: module for rows in GROUPS.values() for name, module, _ in rows}

ALIASES = {"forge": "train", "room": "bundle"}
"""The names of earlier releases. They work, and the help does not list them."""
