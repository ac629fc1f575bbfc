"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import sys

import typer

from cogfront.cli import access, check, compare, new, replay, report, run, services, studies, up, validate
from cogfront_adapter.errors import CogfrontError
from cogfront_adapter.processes import ONE_THREAD

app = typer.Typer(
    help="Fit rival cognitive theories to the same human data and see which survive.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
app.command()(run.run)
app.command()(report.report)
for comparison in (compare.predict, compare.cross_validate, compare.recover, compare.verify, validate.validate):
    app.command()(comparison)
app.add_typer(new.app, name="new")
app.command()(check.check)
app.command()(replay.replay)
for command in (up.up, services.aggregator, services.optimizer, services.worker, services.serve):
    app.command()(command)
for query in (studies.models, studies.studies, studies.status, studies.fetch, studies.cancel):
    app.command()(query)
app.add_typer(access.app, name="access")


def main() -> None:
    os.environ.update(ONE_THREAD)  # before NumPy loads
    try:
        app()
    except CogfrontError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
