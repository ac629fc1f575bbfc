import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd


def test_the_tutorials_commands_work_at_small_size(command_line, monkeypatch, tmp_path):
    text = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
    script = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S))
    for full, small in {"PARTICIPANTS = 120": "PARTICIPANTS = 3", "--repeats 20": "--repeats 1 --budget 20"}.items():
        assert full in script
        script = script.replace(full, small)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    for part in re.split(r"^((?:cogfront|cd) .*)\n", script, flags=re.M):
        if part.startswith("cd "):
            monkeypatch.chdir(part.removeprefix("cd "))
        elif part.startswith("cogfront "):
            words = shlex.split(part)[1:]
            status, printed = command_line(*words, *["--workers=1"] * (words[0] not in ("check", "report")))
            assert status == 0, printed
        else:
            subprocess.run(["sh", "-ec", part], check=True)
    assert "Reproduced: all 12 front members" in printed

    each = pd.read_csv(tmp_path / "fit/participants.csv")
    assert each[each["fit.outcome"] == "wins"].theory.tolist() == ["exemplar", "exemplar", "rule"]
    assert each.later.notna().all()
    assert pd.read_csv(tmp_path / "recovery/confusion.csv").simulated.tolist() == [
        "exemplar",
        "prototype",
        "rule",
        "additive",
    ]
    for name in ("fit/bic.pdf", "fit/group.tex", "recovery/confusion.tex", "recovery/parameter-recovery.svg"):
        assert (tmp_path / "paper" / name).stat().st_size > 200
