"""The process that runs jobs. It is apart from the web process, so that a busy job never delays an answer."""

import logging
import logging.config
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from shipledger.errors import CouldNotTell
from shipledger_app import logs, upkeep
from shipledger_app.database import Database, DatabaseDown
from shipledger_app.engine import Engine
from shipledger_app.inbox import Inbox
from shipledger_app.liveness import Liveness
from shipledger_app.runner import Runner
from shipledger_app.settings import Settings, read_settings

log = logging.getLogger(__spec__.name)

DRAIN_SECONDS = 20
LONGEST_JOB_SECONDS = 15 * 60


def work(settings: Settings, parent: int) -> NoReturn:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if not (credentials := settings.credentials()):
        raise CouldNotTell("The App has no credentials.")
    inbox = Inbox(Database(settings.database_url))
    # A connection of its own, so that a heartbeat never queues behind jobs.
    liveness = Liveness(Database(settings.database_url), settings.data, settings.takeover_seconds)
    runner = Runner(settings.app(credentials), settings.server_url, inbox.submit)
    engine = Engine(inbox, liveness.id, runner.run)
    threading.Thread(target=_watch, args=(liveness, engine, parent), daemon=True).start()
    threading.Thread(target=_beat, args=(liveness, settings.takeover_seconds / 12), daemon=True).start()
    engine.start(upkeep.SCHEDULES)
    inbox.submit(*upkeep.AT_START)
    log.info("The worker is running.", extra={"worker": liveness.id, "pid": os.getpid()})
    while not stopping.is_set():
        with suppress(DatabaseDown):  # The heartbeat reports it.
            engine.take_over(liveness.living)
        stopping.wait(1)
    engine.stop(DRAIN_SECONDS)
    with suppress(DatabaseDown):
        liveness.strike_off(liveness.id)
    log.info("The worker has stopped.")
    os._exit(0)  # A job that is still running is another worker's from here on.


def _beat(liveness: Liveness, seconds: float) -> None:
    while True:
        time.sleep(seconds)
        try:
            liveness.renew()
        except DatabaseDown as error:
            log.warning("%s", error)


def _watch(liveness: Liveness, engine: Engine, parent: int) -> None:
    """A thread cannot be stopped, so whatever must not go on ends the process. Its jobs are taken over."""
    while True:
        time.sleep(0.2)
        if liveness.is_cut_off:
            _abort("The worker lost touch with the database, and stops before its jobs are taken over.")
        if engine.longest_run > LONGEST_JOB_SECONDS:
            _abort("A job has run for too long, so the worker stops.")
        if os.getppid() != parent:
            _abort("The service was killed, so the worker stops.")


def _abort(why: str, error: Exception | None = None) -> NoReturn:
    log.error("%s", why, exc_info=error)
    os._exit(1)


if __name__ == "__main__":
    logging.config.dictConfig(logs.CONFIG)
    os.nice(10)  # When the processor is short, answering deliveries comes first.
    try:
        work(read_settings(os.environ), int(sys.argv[1]))
    except CouldNotTell as error:
        _abort(str(error))
    except Exception as error:
        _abort("The worker failed.", error)
