"""The Lisp unit tests, the direct commands and the compiled cache."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def sbcl(*words, cache=None):
    env = os.environ | ({"XDG_CACHE_HOME": str(cache)} if cache else {})
    return subprocess.run(["sbcl", "--script", *map(str, words)], capture_output=True, text=True, env=env)


@pytest.mark.parametrize("part", ["architecture", "memory", "world", "eye-and-hands", "productions"])
def test_part(folder, part):
    checks = HERE / f"{part}.lisp"
    done = sbcl(HERE / "harness.lisp", folder, checks)
    passed = [line for line in done.stdout.splitlines() if line.startswith("ok ")]
    assert len(passed) == checks.read_text().count("(deftest "), done.stdout + done.stderr


def test_trace_shows_each_step(folder):
    done = sbcl(folder / "explore.lisp", "trace", "seed=3", "check_flush=false", "rt=4")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("STACK-LAYER") == 5
    assert "TAKE-APART" in done.stdout
    assert "check-for-flush-edges" not in done.stdout.lower()


@pytest.mark.parametrize(
    ("word", "message"),
    [("noise=1", "no option 'noise'"), ("egn=-1", "from 0"), ("dat=0,05", "not '0,05'"), ("rt", "a number")],
)
def test_bad_option(folder, word, message):
    done = sbcl(folder / "explore.lisp", "trace", word)
    assert done.returncode == 2
    assert message in done.stderr


def test_table_of_finishing_counts(folder):
    rows = sbcl(folder / "explore.lisp", "table", "towers=500").stdout.splitlines()[2:]
    cells = [row.strip("| %").split(" | ") for row in rows]
    assert [row[3] for row in cells] == ["16", "19", "18", "67", "10"]
    assert cells[-1][:3] == ["Adult", "500", "10.0"]
    assert 45 <= int(cells[-1][4]) <= 57  # about half of an adult's time is eye and hand


def test_cache_survives_races_damage_edits_and_having_nowhere_to_write(folder, tmp_path):
    copy, cache = shutil.copytree(folder, tmp_path / "a [model]"), tmp_path / "a [cache]"

    def trace(cache=cache):
        done = sbcl(copy / "explore.lisp", "trace", cache=cache)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with ThreadPoolExecutor() as pool:
        (expected,) = set(pool.map(trace, [cache] * 3))
    (compiled,) = (cache / "cogfront").iterdir()
    assert sorted(path.name for path in copy.iterdir()) == sorted(path.name for path in folder.iterdir())

    whole = compiled.read_bytes()
    compiled.write_bytes(whole[: len(whole) // 2])
    assert trace() == expected
    assert compiled.stat().st_size > 0.9 * len(whole)

    assert trace(cache=compiled) == expected  # a file, so nothing can be written under it

    source = copy / "simulation.lisp"
    before = source.stat()
    source.write_text(source.read_text().replace("finished", "FINISHED"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert trace() == expected.replace("finished", "FINISHED") != expected
