"""The time that stamps resources and opens rate-limit windows."""

import threading
import time


class Clock:
    """Real time plus what was skipped, so a subprocess that really sleeps also outwaits a limit."""

    def __init__(self):
        self.skipped = 0.0
        self.sleeps = []
        self._lock = threading.Lock()

    def now(self):
        return time.time() + self.skipped

    def advance(self, seconds):
        with self._lock:
            self.skipped += seconds

    def sleep(self, seconds, _real_sleep=time.sleep):
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self.sleeps.append(seconds)
        self.advance(seconds)
        # A polling loop must still let other threads run.
        _real_sleep(0)

    def stamp(self, later=0):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.now() + later))
