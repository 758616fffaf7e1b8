"""Any run of edits, repeated events, lag and failures ends with one issue for each blocker."""

import random

import pytest

from tests.action_runs import marker_of, push
from tests.ledgers import DONE, NEXT, OPEN, OWED, THIS, WITHDRAWN, ledger, row

STANDINGS = [(THIS, OPEN), (THIS, OPEN), (THIS, OWED), (THIS, DONE), (THIS, WITHDRAWN), (NEXT, OPEN)]


class Team:
    def __init__(self, repo, seed):
        self.repo, self.github, self.random = repo, repo.github, random.Random(seed)
        self.path, self.rows = "UNFORGET.md", {}
        self.notes, self.labels, self.titles, self.closed = [], [], {}, set()
        self.add_row()

    def blocks(self, row_id):
        return self.rows[row_id][:2] in ((THIS, OPEN), (THIS, OWED))

    def save(self, **others):
        rows = (row(row_id, *cells) for row_id, cells in self.rows.items())
        self.repo.commit(others | {self.path: ledger(*rows)})

    def add_row(self):
        self.rows[f"A{len(self.rows) + 1}"] = (THIS, OPEN, "The same words")
        self.save()

    def edit_row(self):
        title = f"Wording {self.random.randrange(3)}"
        self.rows[self.random.choice(list(self.rows))] = (*self.random.choice(STANDINGS), title)
        self.save()

    def move_file(self):
        old, self.path = self.path, f"{self.github.next_id()}/UNFORGET.md"
        self.save(**{old: None})

    def edit_issue(self):
        if not self.repo.issues:
            return
        issue, text = self.random.choice(self.repo.issues), f"theirs-{self.github.next_id()}"
        match self.random.randrange(6):
            case 0:
                issue.edit(body=self.random.choice([f"{text}\n{issue.body}", f"{issue.body}\r\n{text}"]))
                self.notes.append((issue, text))
            case 1:
                issue.add_labels(text)
                self.labels.append((issue, text))
            case 2:
                issue.edit(title=text)
                self.titles[issue] = text
            case 3 if "shipledger" in issue.labels:
                issue.remove_label("shipledger")
            case 4:
                issue.close()
                self.closed.add(issue)
            case 5:
                issue.delete()

    def toggle_lag(self):
        self.random.choice([self.github.lag, self.github.catch_up])()

    def sync(self):
        open_before = [issue for issue in self.repo.issues if issue.state == "open"]
        if self.random.random() < 0.5:
            self.github.fail_randomly(self.random.choice([0.1, 0.4]), self.random.random())
        push(self.repo)
        self.github.heal()
        for issue in open_before:
            assert issue.state == "open" or not self.blocks(marker_of(issue).id), (
                "a blocker's issue was closed"
            )

    def act(self):
        acts = [self.add_row, self.edit_row, self.move_file, self.edit_issue, self.toggle_lag, self.sync]
        self.random.choices(acts, [2, 5, 1, 4, 2, 6])[0]()

    def assert_converges(self):
        self.github.catch_up()
        assert push(self.repo).code == 0
        assert (push(self.repo).code, self.github.writes) == (0, [])
        for row_id in self.rows:
            issues = [issue for issue in self.repo.issues if marker_of(issue).id == row_id]
            if self.blocks(row_id):
                [issue] = issues
                assert issue.state == "open" or issue in self.closed
            else:
                assert [issue.state for issue in issues] in ([], ["closed"])
        assert all(text in issue.body for issue, text in self.notes)
        assert all(text in issue.labels for issue, text in self.labels)
        assert all(issue.title == text for issue, text in self.titles.items())


@pytest.mark.parametrize("seed", [*range(25), 50, 105, 166, 194, 207, 261, 420])
def test_any_sequence_converges(repo, seed):
    team = Team(repo, seed)
    for _ in range(40):
        team.act()
    team.assert_converges()


@pytest.mark.parametrize("stored", [False, True])
def test_a_failure_at_each_request_converges(github, stored):
    for nth in range(1, 100):
        team = Team(github.repository(f"acme/demo-{nth}"), 0)
        team.add_row()
        team.add_row()
        push(team.repo)
        team.rows |= {"A1": (THIS, DONE, "Done"), "A2": (NEXT, OPEN, "Later"), "A3": (THIS, OWED, "Owed")}
        team.add_row()
        # Three in a row outlast the client's own retries.
        fault = github.fail_nth(nth, stored=stored, times=3)
        push(team.repo)
        github.heal()
        team.assert_converges()
        if not fault.fired:
            break
    assert 10 < nth < 99
