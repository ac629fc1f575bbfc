"""`cogfront up`."""

import contextlib
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from cogfront.cli.run import OutOption, SeedOption, StudyArgument, finish, results_folder, showing_progress
from cogfront.cli.services import slots_or_cores
from cogfront_adapter.errors import InputError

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
    from cogfront.carriers.local.carrier import Job
    from cogfront.carriers.nats.jobs import Follower
    from cogfront.carriers.nats.stack import Stack
    from cogfront.study.file import load_study
    from cogfront.study.sources import find_source

    loaded = load_study(study, seed=seed)
    folder = results_folder(loaded, out)
    for name, theory in loaded.theories.items():
        try:
            find_source(theory.model, Path.cwd())
        except InputError as error:
            raise InputError(f"{loaded.origin}: theories.{name}.model: {error}") from None
    models = dict.fromkeys(theory.model for theory in loaded.theories.values())
    with Stack() as stack:
        with showing_progress(f"The same command resumes from {folder}.", before_each=stack.check) as watcher:
            stack.start_broker(port)
            with contextlib.closing(Follower(stack.broker, watcher)) as follower:
                submission = follower.prepare(Job(loaded, folder))  # bad input is refused before the rest is started
                stack.start_services(models, (folder / STORE).absolute(), slots_or_cores(workers))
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
