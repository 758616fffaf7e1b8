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
_OWED = r"still owed|not (?:yet )?verified|unverified|(?:verify|verification|check) (?:is )?(?:owed|pending)"
_DOUBT = regex(rf"(?<![^\W_])(?:(?P<undone>{_UNDONE})|(?P<owed>{_OWED}))(?![^\W_])", re.I)
_NEGATION = r"\b(?:not|no|never|nothing|none|without|\w+n['’]t)\b"
_NEGATED = regex(rf"{_NEGATION}(?: [\w-]+)? $", re.I)
_NOT_A_BLOCKER = regex(rf"{_NEGATION}|\b(?:was|former|last|fixed|cleared|resolved)\b", re.I)
_VERB_BEFORE = regex(r"\b(?:can|could|will|would|should|must|to|they|we) $", re.I)
_VERB_AFTER = regex(r" (?:the|an?|it|them|their|its|fine|ok|as expected|without|\w+ly)\b", re.I)
_CLOSED_AGAIN = regex(r"\bre-?(?:closed|fixed|verified)\b|\b(?:closed|fixed|verified) again\b", re.I)
_USED_AGAIN = regex(r"\b(?:when|after|once)(?: \w+){1,3} $", re.I)
_ADJECTIVE_BEFORE = regex(r"\b(?!(?:is|are|was|still|remains?|but|and|fix|fixed|otherwise)\b)\w+ $", re.I)
_NOUN_AFTER = regex(r" (?!(?:on|in|at|by|for|as|so|but|and|yet|until|because|since|against|with)\b)\w", re.I)
_UNFINISHED = regex(
    r"^\W*(?:partial|partly|in part|mostly|except|but\b|\d+ of \d+)|^\?"
    r"|\b(?:owed|pending|awaiting|reverted|needs (?:an? )?(?:\w+ )?(?:test|check|verif|review|QA))",
    re.I,
)


def doubt_in(note: str, owed_too: bool) -> re.Match[str] | None:
    """The first phrase which says that the work is not finished."""
    note = note.replace("*", "").replace("`", "")
    for hit in _DOUBT.finditer(note):
        phrase, before = hit[0].lower(), note[max(hit.start() - 40, 0) : hit.start()]
        excused = (
            (hit["owed"] and not owed_too)
            or _NEGATED.search(before)
            or ("blocker" in phrase and _NOT_A_BLOCKER.search(phrase) and "still" not in phrase)
            or (
                phrase == "still open" and (_VERB_BEFORE.search(before) or _VERB_AFTER.match(note, hit.end()))
            )
            or (phrase.endswith("opened") and _USED_AGAIN.search(before))
            or (
                phrase == "unverified"
                and _ADJECTIVE_BEFORE.search(before)
                and _NOUN_AFTER.match(note, hit.end())
            )
            or (phrase.endswith("opened") and _CLOSED_AGAIN.search(note, hit.end()))
        )
        if not excused:
            return hit
    return None


def is_unfinished(rest: str) -> bool:
    """Whether what follows a legacy word takes it back. With no token to go by, little is needed."""
    return any(
        not _NEGATED.search(rest[max(hit.start() - 40, 0) : hit.start()])
        for hit in _UNFINISHED.finditer(rest)
    )
