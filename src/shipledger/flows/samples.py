"""The sample workflows. init copies them, and doctor takes from them what each job needs."""

from pathlib import Path

from shipledger.policy.workflows import FOLDER, Job, read_workflows
from shipledger.source import Texts

_SAMPLES = Path(__file__).parents[1] / "workflows"


def sample_texts() -> dict[str, str]:
    """By the path that each has in a repository."""
    return {f"{FOLDER}/{file.name}": file.read_text("utf-8") for file in sorted(_SAMPLES.glob("*.yml"))}


def sample_jobs() -> dict[str, Job]:
    """By role."""
    return {job.role: job for job in read_workflows(Texts(sample_texts())).jobs if job.role}
