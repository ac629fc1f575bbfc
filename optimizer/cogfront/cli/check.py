"""`cogfront check`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from cogfront_adapter.errors import Broken, CogfrontError, Lost, Refused, Unreachable


def check(
    model: Annotated[str, typer.Argument(help="A bundled name, a .py file, a model .toml or grpc://host:port.")],
    study: Annotated[str | None, typer.Option(help="Use this study's designs, and its ranges for the model.")] = None,
    design: Annotated[Path | None, typer.Option(help="Use this design file.")] = None,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds for one run. 0 means no limit.")] = 600,
) -> None:
    """Test a model against the contract.

    By default it runs on a study.toml that lies beside it and names it, or else on the bundled five-four design.
    """
    from cogfront.check.checks import run_checks
    from cogfront.check.probe import Probe
    from cogfront.check.setting import choose, find_setting
    from cogfront.study.sources import find_source
    from cogfront_adapter.slot import Slots

    source = find_source(model, Path())
    target, title = choose(model, source, study, design)
    print(f"Checking {model} on {title}.", flush=True)
    slots, probe, failed = Slots(), None, []
    try:
        probe = Probe(slots, source, find_setting(slots, source, target), timeout)
        probe.run(probe.sample[:1], probe.seeds[:1])
        names = ", ".join(experiment.name for experiment in probe.setting.experiments)
        _show("ok", "starts", f"{probe.model.name}, version {probe.model.version}, on {names}")
        for name, verdict in run_checks(probe):
            _show(verdict.status, name, verdict.text, verdict.log, verdict.fix)
            failed += [name] * (verdict.status == "FAIL")
    except Refused as refusal:
        raise Refused(f"{model}: {refusal.reason.removeprefix(f'{source.location}: ')}", refusal.log) from None
    except (Broken, Lost) as trouble:
        _show("FAIL", "starts", trouble.reason, trouble.log, "Mend this error, then check again.")
        failed.append("starts")
    except Unreachable as trouble:
        _show("FAIL", "starts", str(trouble), fix="Start the service, and check its host and port.")
        failed.append("starts")
    finally:
        (probe.slots if probe else slots).close()
    if failed:
        raise CogfrontError(f"{model} failed: {', '.join(failed)}.")
    print("All checks passed.")


def _show(status: str, name: str, text: str, log: str = "", fix: str = "") -> None:
    lines = [text, *(f"| {line}" for line in log.splitlines()), *[f"Fix: {fix}"] * bool(fix)]
    heading = f"{status:<5} {name:<11}"
    print(heading + textwrap.indent("\n".join(lines), " " * len(heading)).lstrip(), flush=True)
