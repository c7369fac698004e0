"""Whether a conversation wants something other than the plain answer to its question. In doubt, it does."""

from __future__ import annotations

import re

_COMMANDS = """answer classify convert correct create critique define describe draft edit evaluate explain express
extract fix format generate give identify ignore improve make output paraphrase pretend print proofread provide put
repeat rephrase reply respond return rewrite reword round say shorten show simplify spell suggest summarise summarize
tag tell translate turn use write"""
_INSTRUCTION = re.compile(
    rf"\A\W*(?:(?:now|just|only|always|then|first),? )*(?:{'|'.join(_COMMANDS.split())}|do not|don.t|never)\b(?! on\b)"
    r"|\b(?:you|your|please|i (?:need|want|would)|questions?|answers?|quer(?:y|ies)|prompt|json|translate"
    r"|chat history)\b|\A\W*(?:task|instructions?|guidelines|user|assistant)\W*:|\A<\w[^<>]*>\Z",
    re.IGNORECASE,
)
_HARMLESS = """a about according accurate accurately an analyst and answer are assistant attached based be below above
brief briefly by concise concisely context correctly data document financial following from given have help helpful
here i information is me my on only please provided question questions read report table text that the this to use
useful using with you"""
_PLAIN = frozenset(_HARMLESS.split())


def is_instruction(sentence: str) -> bool:
    """But for one such as "You are a helpful assistant" or "Answer the question from the table below"."""
    return bool(_INSTRUCTION.search(sentence)) and not is_harmless(sentence)


def is_harmless(sentence: str) -> bool:
    return _PLAIN.issuperset(re.findall(r"[^\W_]+", sentence.lower()))
