"""Check runs, and the workflow runs whose jobs are check runs too."""

from .access import ACTIONS_BOT, locked


class CheckRun:
    def __init__(self, repo, author, name, head_sha, run=None):
        self.github, self.repo, self.author, self.run = repo.github, repo, author, run
        self.id = self.github.next_id()
        self.name, self.head_sha = name, head_sha
        self.attempt = run and run.attempt
        self.status = "queued"
        self.started_at = self.github.clock.stamp()
        self.conclusion = self.completed_at = self.details_url = None
        self.external_id = ""
        self.output = {"title": None, "summary": None, "text": None}
        self.annotations, self.actions = [], []
        repo.check_runs.append(self)

    def __repr__(self):
        return f"<CheckRun {self.name} {self.head_sha[:7]} {self.conclusion or self.status}>"

    @property
    def suite_id(self):
        """A workflow run is a suite; an App has one for each commit."""
        same = (c for c in self.repo.check_runs if (c.author, c.head_sha) == (self.author, self.head_sha))
        return self.run.id if self.run else next(same).id

    @locked
    def finish(self, conclusion="success"):
        self.status, self.conclusion, self.completed_at = "completed", conclusion, self.github.clock.stamp()

    def _shared_json(self):
        names = ("id", "name", "head_sha", "status", "conclusion", "started_at", "completed_at")
        return {name: getattr(self, name) for name in names} | {
            "html_url": f"{self.repo.html_url}/runs/{self.id}"
        }

    def json(self):
        url = f"{self.repo.url}/check-runs/{self.id}"
        annotations = {"annotations_count": len(self.annotations), "annotations_url": f"{url}/annotations"}
        # GitHub does not echo `actions`; tests read them from the attribute.
        return self._shared_json() | {
            "url": url,
            "external_id": self.external_id,
            "details_url": self.details_url,
            "output": self.output | annotations,
            "app": self.github.app.behind(self.author),
            "check_suite": {"id": self.suite_id, "head_sha": self.head_sha},
            "pull_requests": linked_pulls(self.repo, self.head_sha),
        }

    def job_json(self):
        return self._shared_json() | {
            "url": f"{self.repo.url}/actions/jobs/{self.id}",
            "check_run_url": f"{self.repo.url}/check-runs/{self.id}",
            "run_id": self.run.id,
            "run_attempt": self.attempt,
            "workflow_name": self.run.name,
            "steps": [],
        }

    @locked
    def event(self, action="rerequested", sender="maintainer", **fields):
        return self.repo.event(sender, action=action, check_run=self.json(), **fields)


def linked_pulls(repo, sha):
    """GitHub leaves pull requests from forks out."""
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": f"{repo.url}/pulls/{pull.number}",
            "head": {"ref": pull.branch, "sha": sha, "repo": {"id": repo.id, "name": repo.name}},
            "base": {"ref": pull.base, "sha": pull.base_sha, "repo": {"id": repo.id, "name": repo.name}},
        }
        for pull in repo.pulls
        if pull.state == "open" and pull.head_sha == sha and pull.head_repo is repo
    ]


class WorkflowRun:
    def __init__(self, repo, head_sha, event):
        self.repo, self.head_sha, self.event = repo, head_sha, event
        self.id = repo.github.next_id()
        self.name, self.path = "shipledger", ".github/workflows/shipledger.yml"
        self.created_at = repo.github.clock.stamp()
        self.attempt = 1
        self.jobs = []
        repo.workflow_runs.append(self)

    @property
    def status(self):
        return "completed" if all(job.conclusion for job in self.jobs) else "in_progress"

    def add_job(self, name, conclusion):
        self.jobs.append(job := CheckRun(self.repo, ACTIONS_BOT, name, self.head_sha, self))
        job.status = "in_progress"
        if conclusion:
            job.finish(conclusion)
        return job

    def rerun(self, jobs):
        """Every job gets a new ID in a new attempt; those not run again keep their result."""
        self.attempt += 1
        earlier, self.jobs = self.jobs, []
        for job in earlier:
            self.add_job(job.name, None if job in jobs else job.conclusion)

    def json(self):
        url = f"{self.repo.url}/actions/runs/{self.id}"
        bad = [job.conclusion for job in self.jobs if job.conclusion not in ("success", "skipped")]
        branches = [pull.branch for pull in self.repo.pulls if pull.head_sha == self.head_sha]
        return {
            "id": self.id,
            "name": self.name,
            "path": self.path,
            "event": self.event,
            "head_sha": self.head_sha,
            "head_branch": next(iter(branches), self.repo.default_branch),
            "status": self.status,
            "conclusion": next(iter(bad), "success") if self.status == "completed" else None,
            "run_attempt": self.attempt,
            "check_suite_id": self.id,
            "created_at": self.created_at,
            "pull_requests": linked_pulls(self.repo, self.head_sha),
            "url": url,
            "jobs_url": f"{url}/jobs",
            "rerun_url": f"{url}/rerun",
            "html_url": f"{self.repo.html_url}/actions/runs/{self.id}",
        }
