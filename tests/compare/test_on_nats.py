import pytest
from services.cluster import Cluster

import cogfront
from cogfront import InputError


def test_every_comparison_gives_the_same_on_the_services(request, tmp_path):
    design = {"who": [], "trial": []}
    for name, fit in list(cogfront.Study.load("q-learning").fits.items())[:2]:
        for column, values in (fit.experiments["bandit"].design | {"who": [name] * 150}).items():
            design.setdefault(column, []).extend(values)
    study = cogfront.Study(
        per="participant",
        experiments={
            "bandit": {"design": design, "participant": "who", "key": "trial", "inputs": ["choice", "reward"]}
        },
        criteria={"choices": {"measure": "choice", "fit": "binomial"}},
        theories={"q": "q-learning"},
        search={"budget": 14},
    )

    def everything(folder, **where):
        fitted = study.run(folder / "fit", **where)
        return [
            fitted.front,
            study.recover(folder / "recovery", repeats=2, fitted=fitted, **where).tables["estimates"],
            study.cross_validate(folder / "folds", folds=1, **where).tables["folds"],
            study.predict(fitted=fitted, participant="sim2", simulate=True, **where).tables["predictions"],
            study.estimate(**where).tables["cost"].likely_runs,
            cogfront.verify(fitted, **where).tables["verification"].members,
        ]

    with Cluster(tmp_path / "cluster", patience=10) as cluster:
        cluster.start_services().worker("q-learning").says("broker connected")
        remote = everything(tmp_path / "remote", nats=cluster.url)
        assert (tmp_path / "remote/recovery/fits/q/2/submitted.txt").exists()
        with pytest.raises(InputError, match="services run no code"):
            mine = cogfront.model(name="mine", measures=["choice"])(lambda: {})
            study.with_theory("mine", mine).run(tmp_path / "function", nats=cluster.url)
    request.getfixturevalue("inline")
    for theirs, ours in zip(remote, everything(tmp_path / "local"), strict=True):
        assert theirs.equals(ours)
