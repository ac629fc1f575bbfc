"""Makes, inspects and removes the queues in JetStream. Each call raises Unreachable if the broker does not answer."""

import contextlib
from collections.abc import Iterator

from nats.js import JetStreamManager, api, errors

from cogfront.carriers.nats.queue import Queue
from cogfront_adapter.errors import InputError, Unreachable
from cogfront_adapter.service import subjects
from cogfront_adapter.service.link import BROKER_TROUBLE, Link

# Clears away what was sent to a worker that never acknowledged it. A task that is still wanted is sent again.
_OLDEST_SECONDS = 3600
_MOST_PULLS = 100_000
_NOT_ENABLED = (10039, 10076)


def consumer_of(queue: Queue) -> str:
    return f"{queue.model.model}-{queue.token}"


def subject_of(queue: Queue) -> str:
    return subjects.tasks(*queue.model, queue.token)


async def check_jetstream(link: Link) -> None:
    with _managing(link) as manager:
        try:
            await manager.account_info()
        except errors.ServiceUnavailableError as error:
            if error.err_code is None or error.err_code in _NOT_ENABLED:
                raise InputError(
                    f"the broker at {link.broker} offers no JetStream to this login. Start nats-server with -js, and "
                    "use the aggregator's credentials."
                ) from None
            raise


async def make(link: Link, queue: Queue) -> None:
    lab, connection = queue.model.lab, link.connections
    stream = api.StreamConfig(
        name=subjects.stream(lab),
        subjects=[subjects.tasks(lab, "*", "*")],
        retention=api.RetentionPolicy.WORK_QUEUE,
        storage=api.StorageType.MEMORY,
        max_age=_OLDEST_SECONDS,
    )
    consumer = api.ConsumerConfig(
        durable_name=consumer_of(queue),
        filter_subject=subject_of(queue),
        ack_policy=api.AckPolicy.EXPLICIT,
        max_deliver=1,  # only the aggregator decides what is tried again
        max_ack_pending=-1,
        max_waiting=_MOST_PULLS,
    )
    with _managing(link) as manager:
        await manager.add_stream(stream)
        try:
            await manager.consumer_info(subjects.stream(lab), consumer_of(queue))
        except errors.NotFoundError:
            await manager.add_consumer(subjects.stream(lab), consumer)
    queue.connection = connection


async def is_empty(link: Link, queue: Queue) -> bool:
    with _managing(link) as manager:
        try:
            return not (await manager.consumer_info(subjects.stream(queue.model.lab), consumer_of(queue))).num_pending
        except errors.NotFoundError:
            queue.connection = 0
            return True


async def remove(link: Link, queue: Queue) -> None:
    with _managing(link) as manager, contextlib.suppress(errors.NotFoundError):
        await manager.delete_consumer(subjects.stream(queue.model.lab), consumer_of(queue))
        await manager.purge_stream(subjects.stream(queue.model.lab), subject=subject_of(queue))


@contextlib.contextmanager
def _managing(link: Link) -> Iterator[JetStreamManager]:
    try:
        yield JetStreamManager(link.client, timeout=2)
    except BROKER_TROUBLE as error:
        raise Unreachable(f"JetStream at {link.broker} ({error})") from None
