"""In a real IPython kernel, whose cells run inside its event loop."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

from jupyter_client.manager import start_new_kernel

CELLS = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text(), re.DOTALL)
HELPERS = """
import dataclasses, functools

@dataclasses.dataclass
class Clock:
    unit: float

CLOCK, SKIPPED = Clock(1.0), {"a", "b", "c", 3}

@functools.cache
def delays(experiment):
    return CLOCK.unit * np.array([one for one in experiment.design["delay"] if one not in SKIPPED])

def make(floor):
    @model(measures=["recall"])
    def floored(experiment, rate: Annotated[float, Real(0, 1)]):
        return {"recall": floor + (1 - floor) * np.exp(-rate * delays(experiment))}
    return floored

more = study.with_theory("floored", make(0.1))
"""
PREDICT = """
summary = more.predict("floored", {"rate": 0.2})
print(round(summary.tables["predictions"].predicted[0], 4))
"""
VERSIONS = """
from cogfront.api.functions import pack
print([pack(one, "").reference for one in (exponential, make(0.1), make(0.2))])
"""
AS_A_KERNEL_DOES = """
import ast, sys
for statement in ast.parse(sys.argv[1]).body:
    exec(compile(ast.Module([statement], []), "another cell", "exec"))
"""


@contextlib.contextmanager
def kernel(folder):
    manager, client = start_new_kernel(cwd=str(folder), startup_timeout=120)

    def run(cell):
        shown = {}

        def keep(message):
            shown.update(message["content"].get("data", {}))
            if message["content"].get("name") == "stdout":
                shown["printed"] = shown.get("printed", "") + message["content"]["text"]

        reply = client.execute_interactive(cell, output_hook=keep, timeout=200)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return shown

    try:
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_documented_session_and_functions_that_use_other_cells(tmp_path):
    with kernel(tmp_path) as run:
        run("import asyncio; asyncio.get_running_loop()")
        front, tables, figure = map(run, CELLS)
        assert "param.rate" in front["text/html"] and "<svg" in figure["image/svg+xml"]
        assert re.match(r"exponential survives\. {'rate': 0\.(20|199)", tables["printed"])
        assert "<td>error</td>" in run("result")["text/html"]
        run(HELPERS)
        versions = run(VERSIONS)["printed"]
        run("CLOCK.unit = 2.0")
        assert run(PREDICT)["printed"] == "0.7033\n"  # 0.1 + 0.9 exp(-0.4)
        changed = run(VERSIONS)["printed"]
    first, changed = eval(versions), eval(changed)
    assert first[0] == changed[0] and len({*first[1:], *changed[1:]}) == 4

    # Another session, with other file names, line numbers and hash seeds, gives the same versions.
    script = "\n" + CELLS[0].partition("result =")[0] + HELPERS + VERSIONS
    assert (
        subprocess.run([sys.executable, "-c", AS_A_KERNEL_DOES, script], capture_output=True, text=True).stdout
        == versions
    )
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) > 3 and not any(b"cloudpickle" in content for content in written)
