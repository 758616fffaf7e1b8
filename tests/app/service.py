"""The App in one thread: the real web handler and runner, with a list for a queue and the fake's clock."""

from shipledger_app.database import Database
from shipledger_app.inbox import Inbox
from shipledger_app.runner import Runner
from shipledger_app.settings import read_settings
from shipledger_app.web import Webhook, create_app


class Service:
    def __init__(self, github, data):
        self.github = github
        self.settings = read_settings(github.app.environment() | {"SHIPLEDGER_DATA_DIR": str(data)})
        self.database = Database(self.settings.database_url)
        self.database.create_tables()
        self.inbox = Inbox(self.database)
        self.waiting, self.ran = [], []
        self.app = self.settings.app(self.settings.credentials())
        self.runner = Runner(self.app, github.server_url, self.submit, github.clock.now)
        webhook = Webhook(self.settings, self.submit)
        webhook.learn_login()
        self.client = create_app(self.settings, self.inbox, webhook).test_client()

    def submit(self, *jobs):
        self.waiting += [(self.github.clock.now() + job.delay, job) for job in jobs]

    @property
    def jobs(self):
        return [job for _, job in self.waiting]

    def post(self, event, payload):
        delivery = self.github.app.delivery(event, payload)
        return self.client.post("/webhook", data=delivery.body, headers=delivery.headers)

    def deliver(self, event, payload, seconds=24 * 3600):
        response = self.post(event, payload)
        assert response.status_code == 202, response.text
        self.drain(seconds)

    def drain(self, seconds=24 * 3600):
        """Run the jobs that fall due in this time."""
        clock = self.github.clock
        end = clock.now() + seconds
        while due := [one for one in self.waiting if one[0] <= max(end, clock.now())]:
            when, job = first = min(due, key=lambda one: one[0])
            self.waiting.remove(first)
            clock.advance(max(when - clock.now(), 0))
            self.ran.append(job)
            assert len(self.ran) < 500, "The jobs never end"
            self.runner.run(job)


def runs(repo, commit, name="shipledger"):
    return [run for run in repo.check_runs if (run.head_sha, run.name) == (commit, name)]


def verdict(repo, commit, name="shipledger"):
    """The conclusion that counts, or None."""
    return next((run.conclusion for run in reversed(runs(repo, commit, name))), None)
