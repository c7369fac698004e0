"""A scripted model that can play every part in every strategy."""

import json

from engine import ScriptedModel

TASK = "Three boxes hold 14 pens each. How many pens are there?"
STRATEGIES = [
    *(
        "analogical",
        "chain-of-thought",
        "cross-check",
        "debate",
        "decomposition",
        "least-to-most",
        "mcts",
        "meta-router",
    ),
    *("react", "refinement", "reflexion", "self-consistency", "socratic", "tree-of-thoughts"),
]
SOLUTION = {"working": "So.", "steps": [{"name": "pens", "formula": "3 * 14"}], "answer_formula": "pens"}
POOL = ["Pro: it is cheap.", "Pro: it is fast.", "Pro: it is clean.", "Pro: it is quiet.", "Con: it is ugly."]


def reply(prompt):
    """By the first cue that a prompt holds."""
    cues = {
        "named formulas": json.dumps(SOLUTION),
        "What kind of task": "calculation",
        "Which viewpoint does": "a" if "Statement: Pro" in prompt else "b",
        "direct evidence": "false" if "Point: Unicorns" in prompt else "true",
        "opposing answers": "1. Build it\n2. Leave it",
        "factual statements": "\n".join(f"- {statement}" for statement in POOL),
        "viewpoint: Build it": "1. It serves people well.\n2. Unicorns like it.",
        "viewpoint: Leave it": "1. It spoils the view.",
        "How well does the draft": "excellent" if "Draft:\n42" in prompt else "weak",
        "Review the draft": "It gives no number.",
        "Write a better answer": "42",
        "solve the task correctly": "true" if "Answer: 42" in prompt else "false",
        "proposed answer correct": "true" if "answer:\n42" in prompt else "false",
        "name any mistake": "3 * 14 is 42.",
        "what went wrong": "Multiply.",
        "How good": "good",
        "numbered list": "1. How many boxes?\n2. How many pens in each?",
        "Recall a different": "Two bags of 5 plums hold 2 * 5 = 10.",
        "only the next step": ["Count the boxes.", "Look in a box.", "Add them up."] * 10,
        "Break the task": "boxes(task) number: How many boxes?\npens = boxes * 14",
        "How many boxes?\n- task": "3",
        "Observation: 42": "Answer: 42",
        "your next turn": 'I should multiply.\nAction: calculate {"expression": "3 * 14"}',
        "Answer:": "3 * 14 = 42.\nAnswer: 42",
    }
    return next((text for cue, text in cues.items() if cue in prompt), "Quite a few.")


def playing(changes=None, **options):
    """`changes` maps further cues to replies. None stands for a call that fails."""

    def script(prompt):
        return next((text for cue, text in (changes or {}).items() if cue in prompt), reply(prompt))

    return ScriptedModel(script, **options)
