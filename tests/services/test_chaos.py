import os

import pytest
from services.chaos import FAULTS, Chaos

# By default, every kind of fault once. docs/faults.md reports a longer run.
COUNT = int(os.environ.get("COGFRONT_CHAOS_FAULTS", len(FAULTS)))
SEED = int(os.environ.get("COGFRONT_CHAOS_SEED", 1))


@pytest.mark.timeout(200 + 10 * COUNT)
def test_no_mix_of_faults_changes_the_front(tmp_path):
    with Chaos(tmp_path, SEED) as chaos:
        chaos.run(COUNT)
    assert chaos.struck.total() == COUNT
    assert not [log.name for log in tmp_path.glob("*.log") if "Traceback" in log.read_text(errors="replace")]
    print(f"\n{COUNT} faults in {chaos.studies} studies")
    for (how, part), count in sorted(chaos.struck.items()):
        print(f"{how} {part}: {count}")
