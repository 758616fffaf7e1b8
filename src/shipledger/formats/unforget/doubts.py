"""Words in a Status cell which say that work is not finished, and the uses of them that do not."""

import re

from shipledger.patterns import regex

_UNDONE = (
    r"re-?opened|still (?:broken|open|blocked|failing|fails|crashes|not working)"
    r"|(?:does not|doesn['’]t) work"
    r"|(?:is|are|remains?|stays|still) (?:[\w-]+ ){0,3}?(?<!ad )blockers?"
    r"|blockers? (?:remains?|stands?|is still)"
    r"|(?:^|(?<=[;.,(] )|(?<=\())(?:release |ship )?blocker(?= ?(?:$|[:;.,)]))"
)
_NOT = r"(?:not|\w+n['’]t) (?:yet )?(?:been )?"
_OWED = (
    rf"still owed|{_NOT}(?:re-?)?verified|unverified|(?:verify|verification|check) (?:is )?(?:owed|pending)"
)
_DOUBT = regex(rf"(?<![^\W_])(?:(?P<undone>{_UNDONE})|(?P<owed>{_OWED}))(?![^\W_])", re.I)
_NEGATION = r"\b(?:not|no|never|nothing|none|without|\w+n['’]t)\b"
_NEGATED = regex(rf"{_NEGATION}(?: [\w-]+)? $", re.I)
_NOT_A_BLOCKER = regex(rf"{_NEGATION}|\b(?:was|former|last|fixed|cleared|resolved)\b", re.I)
_VERB_BEFORE = regex(r"\b(?:can|could|will|would|should|must|to|they|we) $", re.I)
_VERB_AFTER = regex(
    r" (?:the|an?|it|them|their|its|fine|ok|as expected|without"
    r"|(?:correct|proper|normal|clean|quick|instant|successful|reliab|smooth)ly)\b",
    re.I,
)
_CLOSED_AGAIN = regex(r"\bre-?(?:closed|fixed|verified)\b|\b(?:closed|fixed|verified) again\b", re.I)
_NOT_SO_FAR = regex(rf"(?:{_NEGATION}|\b(?:be|needs?|until|once|when|unless)\b)[^,;.]*$", re.I)
_THING = r"(?:app|browser|dialog|document|editor|file|menu|modal|page|screen|sheet|tab|view|window)s?"
_USED_AGAIN = regex(
    rf"\b(?:when|(?:when|after|once)(?: \w+){{0,3}} (?:is|are|being)|{_THING}(?: is| was| can be)?) $", re.I
)
_THING_AFTER = regex(rf" (?:the )?{_THING}\b", re.I)
_PEOPLE_AFTER = regex(r" (?:account|user|email|sender)s\b", re.I)
_ADJECTIVE_BEFORE = regex(r"\b(?!(?:is|are|was|still|remains?|but|and|fix|fixed|otherwise)\b)\w+ $", re.I)
_NOUN_AFTER = regex(r" (?!(?:on|in|at|by|for|as|so|but|and|yet|until|because|since|against|with)\b)\w", re.I)
_UNFINISHED = regex(
    r"^\W*(?:partial|partly|in part|mostly|except|but\b|\d+ of \d+|\d+/\d+ [a-z]{3,}s\b|\d\d? ?%)|^\?"
    r"|\b(?:owed|pending|awaiting|waiting (?:for|on)|reverted|regressed|(?-i:TODO))"
    r"|\bstill (?:crash|fail|happen|occur|reproduc|miss)"
    r"|\b(?:needs (?:an? |to be )?(?:\w+ )?|to (?:be )?(?=\w+\W*$|\w+ed\b))"
    r"(?:test|check|verif|review|confirm|QA)"
    rf"|\b(?:un|{_NOT})(?:tested|confirmed|merged)\b|\b{_NOT}checked"
    r"|(?:→|->|=>|status:) ?(?:open|in.progress|blocked)\b",
    re.I,
)


def doubt_in(note: str, owed_too: bool) -> re.Match[str] | None:
    """The first phrase which says that the work is not finished."""
    note = note.replace("*", "").replace("`", "")
    for hit in _DOUBT.finditer(note):
        if (owed_too or not hit["owed"]) and not _is_excused(hit):
            return hit
    return None


def _before(hit: re.Match[str]) -> str:
    return hit.string[max(hit.start() - 40, 0) : hit.start()]


def _is_excused(hit: re.Match[str]) -> bool:
    phrase, before, note, end = hit[0].lower(), _before(hit), hit.string, hit.end()
    if _NEGATED.search(before):
        return True
    if "blocker" in phrase:
        return "still" not in phrase and bool(_NOT_A_BLOCKER.search(phrase))
    if phrase == "still open":
        return bool(_VERB_BEFORE.search(before) or _VERB_AFTER.match(note, end))
    if phrase == "unverified":
        is_adjective = _ADJECTIVE_BEFORE.search(before) and _NOUN_AFTER.match(note, end)
        return bool(is_adjective or _PEOPLE_AFTER.match(note, end))
    if phrase.endswith("opened"):
        is_closed_again = any(
            not _NOT_SO_FAR.search(_before(one)) for one in _CLOSED_AGAIN.finditer(note, end)
        )
        return bool(is_closed_again or _USED_AGAIN.search(before) or _THING_AFTER.match(note, end))
    return False


def is_unfinished(rest: str) -> bool:
    """Whether what follows a legacy word takes it back. With no token to go by, little is needed."""
    return any(not _NEGATED.search(_before(hit)) for hit in _UNFINISHED.finditer(rest))
