"""The fields of a question in faq.md."""

import re
from collections.abc import Iterator, Sequence

from shipledger.formats.memory import rules
from shipledger.model import Entry, Finding
from shipledger.phrases import listed, quote

LONGEST_ANSWER = 120  # Words.

_FIELD = re.compile(r"^\**+(Asked|Answer|Evidence|Certainty|Confirmed)\**+:\**+", re.M | re.I)
_CERTAINTY = re.compile(r"(?:0(?:\.\d+)?|\.\d+|1(?:\.0+)?)(?![.,]?\d|%)")
_CITATION = re.compile(r"@@(?:[FTDQ]-\d{3}|doc:|skill:)")


def lint(entries: Sequence[Entry]) -> Iterator[Finding]:
    asked: dict[frozenset[str], Entry] = {}
    for entry in entries:
        parts = _FIELD.split(entry.detail)
        fields = {name.title(): text.strip() for name, text in zip(parts[1::2], parts[2::2], strict=True)}
        yield from _fields(entry, fields)
        words = frozenset(
            word.removesuffix("s") for word in re.findall(r"\w{3,}|\d+", entry.title.casefold())
        )
        if words and (first := asked.setdefault(words, entry)) is not entry:
            message = f"{entry.name} asks what {first.name} asks."
            yield rules.FAQ_UPKEEP.on(entry, message, f"Retire it as merged into {first.name}.")


def _fields(entry: Entry, fields: dict[str, str]) -> Iterator[Finding]:
    is_answered = entry.status == "answered"
    needed = ("Asked", "Answer", "Certainty", "Confirmed") if is_answered else ("Asked",)
    answer, certainty = fields.get("Answer", ""), fields.get("Certainty", "")
    if lacking := [f"`{name}:`" for name in needed if not fields.get(name)]:
        message = f"{entry.name} has no {listed(lacking, 'or')} line."
        yield rules.FAQ_FIELD.on(entry, message, "Add each as a paragraph of its body.")
    if certainty and not _CERTAINTY.match(certainty):
        message = f"{entry.name} has the certainty {quote(certainty)}."
        yield rules.FAQ_FIELD.on(entry, message, "Give a number from 0 to 1.")
    if is_answered and answer and not _CITATION.search(answer):
        message = f"The answer to {entry.name} cites nothing."
        yield rules.FAQ_FIELD.on(entry, message, "Cite the entry, page or skill that it rests on, with `@@`.")
    if len(answer.split()) > LONGEST_ANSWER:
        message = f"The answer to {entry.name} is over {LONGEST_ANSWER} words."
        yield rules.FAQ_UPKEEP.on(entry, message, "Cite the reasoning in place of repeating it.")
    if entry.status == "open" and (answer or fields.get("Confirmed")):
        message = f"{entry.name} is open, but has an answer or a confirmation."
        yield rules.FAQ_UPKEEP.on(entry, message, f"Run `shipledger close {entry.id}`.")
