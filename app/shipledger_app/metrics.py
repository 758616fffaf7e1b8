"""Prometheus metrics. The page is public, so no label may name a repository or an account."""

import os
from collections.abc import Iterator, Mapping

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

DELIVERIES = Counter("shipledger_deliveries", "Webhook deliveries.", ["event", "status"])
DELIVERY_SECONDS = Histogram("shipledger_delivery_seconds", "Time to answer a delivery.")
JOBS = Counter("shipledger_jobs", "Jobs that this host ran.", ["kind", "outcome"])
JOB_SECONDS = Histogram(
    "shipledger_job_seconds", "Time to run a job.", ["kind"], buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)
)

_SHARED = {
    "workers": "Live workers, on all hosts.",
    "jobs_waiting": "Jobs that are due and have not started.",
    "jobs_delayed": "Jobs put off for a retry, a rate limit or pacing.",
    "oldest_wait_seconds": "How long the oldest due job has waited.",
}


class _Shared(Collector):
    def __init__(self, figures: Mapping[str, float]) -> None:
        self._figures = figures

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, value in self._figures.items():
            yield GaugeMetricFamily(f"shipledger_{name}", _SHARED[name], value)


def page(shared: Mapping[str, float]) -> bytes:
    """This host's counts, from its web and worker processes, and the `shared` figures of the database."""
    registry = CollectorRegistry()
    in_files = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    registry.register(MultiProcessCollector(None) if in_files else REGISTRY)  # type: ignore[no-untyped-call]
    registry.register(_Shared(shared))
    return generate_latest(registry)
