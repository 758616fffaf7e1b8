"""The App's log of webhook deliveries. GitHub never sends a failed one again unless it is asked to."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from itertools import takewhile

from shipledger.errors import GitHubError
from shipledger.github.app import App

_PATH = "/app/hook/deliveries"
_MOST_TRIES = 5
# We refused the body itself, and would again.
_HOPELESS = (400, 413)


def failed(app: App, since: datetime, events: Collection[str]) -> list[int]:
    """Deliveries that never got through, oldest first.

    GitHub's own filter for failures misses timeouts, and hides the later try that succeeded.
    """
    settled: set[str] = set()
    latest: dict[str, int] = {}
    tries: Counter[str] = Counter()
    with app.client() as client:
        log = takewhile(lambda raw: datetime.fromisoformat(raw["delivered_at"]) >= since, client.items(_PATH))
        for raw in log:
            guid, status = raw["guid"], raw["status_code"] or 0
            if raw["event"] not in events:
                continue
            if 200 <= status < 300 or status in _HOPELESS:
                settled.add(guid)
            else:
                latest.setdefault(guid, raw["id"])
                tries[guid] += 1
    return [latest[guid] for guid in reversed(latest) if guid not in settled and tries[guid] < _MOST_TRIES]


def redeliver(app: App, deliveries: Collection[int]) -> None:
    with app.client() as client:
        for delivery in deliveries:
            try:
                client.write("POST", f"{_PATH}/{delivery}/attempts", repeatable=True)
            except GitHubError as error:
                if error.status not in (400, 404, 422):  # Too old by now.
                    raise
