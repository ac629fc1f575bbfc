"""`cogfront up`."""

import contextlib
import sys
import time
from typing import Annotated

import typer

from cogfront.cli.run import OutOption, SeedOption, StudyArgument, finish, results_folder, showing_progress
from cogfront.cli.services import slots_or_cores

STORE = "store"


def up(
    study: StudyArgument,
    out: OutOption = None,
    seed: SeedOption = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Runs of each model at once. Default: one for each core.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The broker's port. Default: a free one.")] = 0,
    keep: Annotated[bool, typer.Option("--keep", help="Leave the services running until Ctrl-C.")] = False,
) -> None:
    """Run a study through a broker and separate services, all started here."""
    from cogfront.api.study import Study
    from cogfront.carriers.local.carrier import Job
    from cogfront.carriers.nats.jobs import Follower
    from cogfront.carriers.nats.stack import Stack
    from cogfront.cli.digests import show
    from cogfront.study.sources import sources_of

    loaded = Study.load(study, seed=seed)
    folder, first = results_folder(loaded, out), next(iter(loaded.fits.values()))
    services = sources_of(first), (folder / STORE).absolute(), slots_or_cores(workers)
    advice = f"The same command resumes from {folder}."
    with Stack() as stack:
        stack.start_broker(port)
        if loaded.participants:
            stack.start_services(*services)
            login = stack.broker.credentials
            show(lambda: loaded.run(folder, nats=str(stack.broker), credentials=login, progress=True))
        else:
            with (
                showing_progress(advice, before_each=stack.check) as watcher,
                contextlib.closing(Follower(stack.broker, watcher)) as follower,
            ):
                submission = follower.prepare(Job(first, folder))  # bad input is refused before the rest is started
                stack.start_services(*services)
                follower.submit(submission)
                follower.follow()
            finish(folder)
        if keep:
            print(
                f"The services stay up until Ctrl-C, at --nats {stack.broker}.\n"
                f"Submit with --credentials {stack.broker.credentials}\n"
                f"Add workers with --credentials {stack.lab_credentials}",
                file=sys.stderr,
            )
            with contextlib.suppress(KeyboardInterrupt):
                while True:
                    stack.check()
                    time.sleep(0.2)
