"""The board in headless Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from scripts.pictures import CHROMIUM_FLAGS
from tests.e2e.programs import program
from tests.ledgers import DONE, NEXT, OWED, ledger, row, shipledger, write

pytestmark = pytest.mark.e2e

ORDINARY = {
    "UNFORGET.md": ledger(
        row("A1", status=DONE),
        row("A2", title="The café's till freezes"),
        row("A3", status=OWED).replace("🟡 HIGH", "🔴 CRITICAL"),
        row("A4", NEXT, title="x" * 300),
        A1="**CLOSED 2026-10-05: done.** Spawns: A2",
        A2="Only after midnight. Spawned-from: A1",
    ),
    "ios/UNFORGET.md": ledger(row("A9", NEXT)),
}
MARKUP = [
    "<script>document.title='ran'</script>",
    "<img src=https://a.invalid/x onerror=alert(1)>",
    "</summary></details></svg><style>*{display:none}</style>",
    "\"'><svg onload=alert(1)>",
]
LINKS = "[click](javascript:alert(1)) <javascript:alert(1)> ![pixel](https://a.invalid/p.png)"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def board(browser, tmp_path):
    """Opens the board of some files. Any request, dialog or console message fails the test."""
    events = []
    file = tmp_path / "board.html"

    def opened(files, **options):
        shipledger("report", write(tmp_path / "kiosk", files), "--output", file)
        page = browser.new_page(offline=True, **options)
        for name in ("console", "pageerror", "dialog"):
            page.on(name, lambda event: events.append(event))
        page.on("request", lambda request: events.append(request.url))
        page.goto(file.as_uri())
        return page

    yield opened
    assert events == [file.as_uri()]


def shown(page):
    return page.locator(".card:visible > summary > b").all_inner_texts()


def test_filters(board):
    page = board(ORDINARY)
    assert shown(page) == ["A3", "A2", "A4", "A9"]
    for name, expected in (("Blockers", ["A3", "A2"]), ("Resolved", ["A1"])):
        page.get_by_role("radio", name=name, exact=True).check()
        assert shown(page) == expected
    page.get_by_role("radio", name="All").check()
    for name, value, expected in (
        ("Status", "fixed, owes a check", ["A3"]),
        ("Urgency", "high", ["A2", "A1", "A4", "A9"]),
        ("Ledger", "ios/UNFORGET.md", ["A9"]),
    ):
        page.get_by_label(name).select_option(value)
        assert shown(page) == expected
        page.get_by_label(name).select_option("")


def test_search_reads_details_and_offers_what_the_filter_hides(board):
    page = board(ORDINARY)
    page.get_by_label("Search").fill("MIDNIGHT cafe")
    assert shown(page) == ["A2"]
    page.get_by_label("Search").fill("checked on the kiosk")
    assert shown(page) == []
    page.get_by_role("button", name="Show 1 more").click()
    assert shown(page) == ["A1"]


def test_keyboard(board):
    page = board(ORDINARY)
    page.keyboard.type("/till")
    page.keyboard.press("Enter")
    for key in [*["Tab"] * 5, "Enter"]:
        page.keyboard.press(key)
    assert page.get_by_text("Only after midnight").is_visible()


def test_a_chain_leads_to_a_row_that_the_filter_hides(board):
    page = board(ORDINARY)
    page.locator(".chain").get_by_role("link", name="A1").click()
    assert page.get_by_text("CLOSED 2026-10-05").is_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_the_verdict_first_and_never_scrolls_sideways(board, scheme):
    page = board(ORDINARY, viewport={"width": 320, "height": 568}, color_scheme=scheme)
    assert page.locator("h1").inner_text().strip() == "Not ready to ship"
    assert page.locator("h1").bounding_box()["y"] < 100
    page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    for spacing in ("0", "2px"):  # A phone's own font may be far wider than the one here.
        page.evaluate("(spacing) => (document.body.style.letterSpacing = spacing)", spacing)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) is (scheme == "dark")


def test_without_scripts_everything_shows(board):
    assert shown(board(ORDINARY, java_script_enabled=False)) == ["A3", "A2", "A1", "A4", "A9"]


def test_ledger_text_stays_text(board):
    text = f"{' '.join(MARKUP)} {LINKS}"
    rows = ledger(
        row("A1", title=text, status=f"`@status:open` {text}"),
        row("A2", target=MARKUP[0], status=MARKUP[1]),
        A1=f"{text}\n\n  " + "\n\n  ".join([*MARKUP, LINKS]),
        A2="Spawned-from: A1",
    )
    files = {'"><img src=x>/UNFORGET.md': rows.replace("2.1", MARKUP[1]), "UNFORGET.md": ledger()}
    # With the page's own policy off, so that escaping alone is on trial.
    page = board(files, bypass_csp=True)
    for place in (".blocker .title", ".blocker .detail", ".blocker dl", ".chain"):
        assert all(markup in page.locator(place).text_content() for markup in MARKUP)
    assert [page.locator(name).count() for name in ("script", "style", "img", "[onload]")] == [1, 1, 0, 0]
    assert page.locator("a:not([href^='#'], [href^='https://'])").count() == 0
    assert page.title().startswith("Not ready to ship")


def test_a_long_lane_counts_and_searches_what_it_does_not_show_yet(board):
    page = board(ledger(*(row(f"A{number}") for number in range(1, 131))))
    assert (len(shown(page)), page.locator(".count").inner_text()) == (100, "130")
    page.get_by_label("Search").fill("A130")
    assert shown(page) == ["A130"]
    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="Show all 130").click()
    assert len(shown(page)) == 130
