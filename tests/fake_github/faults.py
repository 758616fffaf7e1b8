"""Injected failures and rate limits."""

import bisect
import math
import re
from collections import defaultdict
from dataclasses import dataclass

from .protocol import ApiError

SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
CREATES_CONTENT = re.compile(r"/(issues|pulls|comments|reactions|labels|milestones)$")


@dataclass
class Trigger:
    """Picks out requests. `fired` lets a test prove that its fault was reached."""

    method: str
    path: str
    times: int | None
    skip: int
    fired: int = 0

    def fires(self, request):
        if self.method not in ("*", request.method) or not re.search(self.path, request.path):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.fired == self.times or not self.chance():
            return False
        self.fired += 1
        return True

    def chance(self):
        return True


@dataclass
class Fault(Trigger):
    status: int = 502
    stored: bool = False
    drop: bool = False
    message: str = "Server Error"
    headers: dict | None = None

    def response(self):
        return None if self.drop else ApiError(self.status, self.message, self.headers).response


@dataclass
class RandomFault(Fault):
    share: float = 0
    random: object = None
    stored_share: float = 0

    def chance(self):
        self.status = self.random.choice((500, 502, 503, 504))
        self.stored = self.random.random() < self.stored_share
        return self.random.random() < self.share


class Limits:
    """Each limit is off until its method is called. `refused` counts the requests turned away."""

    def __init__(self, clock):
        self.clock = clock
        self.refused = 0
        self.clear()

    def clear(self):
        self._enforced = False
        self._limit = self._remaining = 5000
        self._reset = int(self.clock.now()) + 3600
        self._secondary = None
        self._blocked_until = 0
        self._windows = {}
        self._created = defaultdict(list)

    def primary(self, remaining=0, reset_in=3600, limit=5000):
        self._enforced, self._limit, self._remaining = True, limit, remaining
        self._reset = int(self.clock.now() + reset_in)

    def secondary(self, retry_after=60, skip=0, method="*", path="", status=403, header=True):
        """After `skip` matching requests, refuse everything until `retry_after` seconds have passed."""
        self._secondary = Trigger(method, path, 1, skip), retry_after, status, header

    def content(self, per_minute=80, per_hour=500):
        self._windows = {60: per_minute, 3600: per_hour}

    def admit(self, request):
        now = self.clock.now()
        if now >= self._reset:
            self._remaining, self._reset = self._limit, int(now) + 3600
        if self._enforced and self._remaining <= 0:
            self._refuse(403, "API rate limit exceeded for installation.")
        if self._secondary:
            trigger, retry_after, status, header = self._secondary
            if trigger.fires(request):
                self._blocked_until = now + retry_after
            if now < self._blocked_until:
                self._refuse(status, SECONDARY, self._blocked_until - now if header else None)
        if self._windows and request.method == "POST" and CREATES_CONTENT.search(request.path):
            created = self._created[request.login]
            for seconds, most in self._windows.items():
                if len(created) - bisect.bisect_right(created, now - seconds) >= most:
                    self._refuse(403, SECONDARY, created[-most] + seconds - now if most else seconds)
            created.append(now)

    def _refuse(self, status, message, wait=None):
        self.refused += 1
        raise ApiError(status, message, {} if wait is None else {"Retry-After": str(math.ceil(wait))})

    def charge(self, status):
        if status != 304:
            self._remaining = max(self._remaining - 1, 0 if self._enforced else 1)
        return {
            "X-RateLimit-Limit": str(self._limit),
            "X-RateLimit-Remaining": str(self._remaining),
            "X-RateLimit-Used": str(self._limit - self._remaining),
            "X-RateLimit-Reset": str(self._reset),
            "X-RateLimit-Resource": "core",
        }
