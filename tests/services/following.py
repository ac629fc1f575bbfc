"""Submitting a study, and collecting it later."""

import contextlib

from services.cluster import until
from services.studies import front_of, job

from cogfront.carriers.nats.jobs import Follower, run_on_nats


def submit(cluster, study, out="out"):
    with contextlib.closing(Follower(cluster.broker(), None)) as follower:
        follower.submit(submission := follower.prepare(job(study, out)))
    return submission.handle


def status_when(service, handle, condition):
    return until(lambda: condition(status := service.studies([handle], 0.05)[0]) and status)


def finished(service, handle):
    return status_when(service, handle, lambda status: status.state == "finished")


def front_on(cluster, study, out="out"):
    run_on_nats([job(study, out)], cluster.broker())
    return front_of(study.parent / out)
