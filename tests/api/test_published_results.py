"""Results that other people obtained, reached from their data with the default search."""

import pandas as pd
import pytest
from models.outside_studies import (
    CATLEARN_SSE,
    NOSOFSKY_1989,
    NOSOFSKY_1989_FIXED,
    nosofsky_1989,
    nosofsky_1994,
)

import cogfront

# In criss-cross the likelihood's optimum lies a little off the printed values: see docs/models.md.
OPTIMA = NOSOFSKY_1989 | {"criss": (1.66, 0.81, 0.45)}


@pytest.mark.parametrize("condition", NOSOFSKY_1989)
def test_the_gcm_has_nosofskys_1989_parameters(outside, condition, tmp_path):
    experiment, data = nosofsky_1989(outside, condition)
    study = cogfront.Study(
        experiments={condition: {"design": pd.DataFrame(experiment.design)}},
        criteria={"nll": {"measure": "p_a", "data": data, "column": "count", "total": "n", "fit": "binomial"}},
        theories={"gcm": {"model": "gcm", "parameters": NOSOFSKY_1989_FIXED}},
    )
    fitted = study.run(tmp_path, workers=1).parameters("gcm")
    found = fitted["c"], fitted["w.1"], fitted["bias"]
    assert found == pytest.approx(OPTIMA[condition], abs=0.012)
    assert found == pytest.approx(NOSOFSKY_1989[condition], abs=0.045)


def alcove_study(outside):
    experiment, data = nosofsky_1994(outside)
    keys = {"key": list(experiment.key), "settings": experiment.settings, "tables": experiment.tables}
    return cogfront.Study(
        experiments={"shj": {"design": experiment.design, **keys}},
        criteria={"sse": {"measure": "error", "data": data}},
        theories={"alcove": "alcove"},
    )


@pytest.mark.parametrize("seed", [1])
def test_alcove_fits_as_well_as_in_catlearn(outside, seed, tmp_path):
    result = alcove_study(outside).with_seed(seed).run(tmp_path, workers=1)
    assert result.front["sse"].item() <= 1.01 * CATLEARN_SSE
