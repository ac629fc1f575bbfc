"""A command model, y = a * x + b, that a test can watch, hold up and break. It starts in its own folder.

Its arguments are the noise, and a fault that strikes where a is 2. It logs each run in `trace`. `control.json` may hold
`sleep` (seconds for each run) and `hold_after` (runs after which it waits for that key to change).
"""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

TRACE_LINE = 64


def control():
    return json.loads(Path("control.json").read_text())


def answer(request, noise, fault):
    a, b = request["params"]["a"], request["params"]["b"]
    with Path("trace").open("a") as trace:
        trace.write(f"{request['seed']} {a!r} {b!r}".ljust(TRACE_LINE - 1) + "\n")
    while Path("trace").stat().st_size > TRACE_LINE * control().get("hold_after", 1e18):
        time.sleep(0.01)
    time.sleep(control().get("sleep", 0))
    if a == 2 or fault == "always":
        if fault in ("fail", "always"):
            return {"failed": "it fell over"}
        if fault == "crash":
            os.abort()
        if fault == "hang":
            time.sleep(600)
        if fault == "kill-worker":
            time.sleep(0.05)
            os.kill(os.getppid(), signal.SIGKILL)
            time.sleep(600)
    draw = random.Random(request["seed"])
    return {"predictions": {"y": [a * x + b + draw.gauss(0, noise) for x in request["design"]["x"]]}}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request, float(sys.argv[1]), sys.argv[2])}), flush=True)
