"""An unforget ledger of any size. No two Findings or notes are alike, so caches gain nothing by them."""

import random

SECTIONS = {
    "P": "Paused plans",
    "S": "Session spillover",
    "A": "Audit findings",
    "U": "User-reported / observed",
}
HEADER = (
    "| # | Target | Finding | Urgency | Risk: Fix | Risk: No Fix | ROI | Blast Radius | Fix Effort | Status |"
)
WORDS = "till drawer receipt refund shift float ticket pier ferry card reader paper clock tax report"
SCALES = (
    ("⚪ LOW", "🟢 MEDIUM", "🟡 HIGH", "🔴 CRITICAL"),
    ("⚪ Low", "🟢 Medium", "🟡 High"),
    ("⚪ Low", "🟢 Medium", "🟡 High", "🔴 Critical"),
    ("🟠 Excellent", "🟢 Good", "🟡 Marginal"),
    ("⚪ 1 file", "🟢 2-5 files", "🟡 6-15 files"),
    ("Trivial", "Small", "Medium", "Large"),
)
STATUSES = (
    "`@status:open`",
    "`@status:in-progress`",
    "`@status:done-unverified`",
    "`@status:done-verified` `@verified:user`",
)


def unforget(rows: int, seed: int = 1, blockers: int = 10) -> dict[str, str]:
    """The first `blockers` rows of the first section block, and nothing else does."""
    rng = random.Random(seed)

    def words(count: int) -> str:
        return " ".join(rng.choices(WORDS.split(), k=count))

    lines = ["<!-- unforget-format: v2 -->", "# UNFORGET", ""]
    lines += ["**Last promoted:** 2026-09-14", "**Currently shipping toward:** 2.1"]
    for prefix, name in SECTIONS.items():
        lines += ["", f"## {name}", "", HEADER, "|---" * 10 + "|"]
        details = []
        for number in range(1, rows // 4 + 1):
            blocks = prefix == "P" and number <= blockers
            target = "🔴 THIS" if blocks else rng.choice(["🔵 NEXT", "🟡 LATER", "⚪ SOMEDAY"])
            status = STATUSES[0] if blocks else rng.choice(STATUSES)
            cells = (
                f"{prefix}{number}",
                target,
                words(9),
                *map(rng.choice, SCALES),
                f"{status} {words(rng.randrange(6))}",
            )
            lines.append(f"| {' | '.join(cells)} |")
            pointer = f"**CLOSED 2026-10-01: {words(5)}.** " * (status == STATUSES[-1])
            details.append(
                f"- **{prefix}{number}** - {pointer}{words(20)} in `till/{words(1)}.py`. {words(20)}."
            )
            if not pointer and rng.random() < 0.9:
                details.append(
                    f"  **Verify-still-open:** `grep -n {words(1)} till/{words(1)}.py` — expect: a hit."
                )
        lines += ["", f"### Detail - {name}", "", *details]
    return {"UNFORGET.md": "\n".join(lines) + "\n"}
