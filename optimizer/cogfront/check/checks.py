"""Each check of a model, and what to do when it fails."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from cogfront.check.probe import Fault, Probe, show_genotype
from cogfront.study.space import Gene
from cogfront_adapter.errors import Refused
from cogfront_adapter.experiment import Experiment
from cogfront_proto.arrays import Floats

_MOST_CUTS = 24
_NOISE_RUNS = 16
_MOST_LOG_LINES = 12


class Verdict(NamedTuple):
    status: Literal["ok", "note", "FAIL"]
    text: str
    fix: str = ""
    log: str = ""


def answers(probe: Probe) -> Verdict:
    runs = probe.sampled
    if fault := next((fault for fault in runs.faults if fault.breaks_contract), None):
        fix = (
            "Mend the crash or hang, or raise --timeout. A command must answer with one line of JSON that has the id."
            if fault.lost
            else f"For {', '.join(probe.measures)}, return a finite number for each design row, or null for no value."
        )
        return _failed(probe, fault, probe.sample, fix)
    if not runs.completed.any():
        return _failed(probe, runs.faults[0], probe.sample, "Every run failed. Mend this error in the model.")
    if runs.faults:
        failed = runs.completed.size - np.count_nonzero(runs.completed)
        return Verdict(
            "note", f"{failed} of {runs.completed.size} runs failed, the first with: {runs.faults[0].reason}"
        )
    return Verdict("ok", f"each has {', '.join(probe.measures)} for every row")


def bounds(probe: Probe) -> Verdict:
    base = probe.working[0]
    lowest, highest, alone = base.copy(), base.copy(), []
    for gene, columns in _free(probe):
        extremes = _extremes(gene)
        lowest[columns], highest[columns] = extremes[0], extremes[-1]
        alone += [_with(base, columns, extreme) for extreme in extremes]
    if not alone:
        return Verdict("ok", "no parameter is free")
    genotypes = np.array([*alone, lowest, highest])
    runs = probe.run(genotypes)
    fix = "Make the model handle these values, or narrow the range to what it can take."
    # Participants who fail at the task are part of many a theory. They fail by chance, while a fault does so always.
    by_chance = {
        fault.reason for one in (probe.sampled, runs) for fault in one.faults if one.completed[fault.genotype].any()
    }
    hopeless = [fault for fault in runs.faults if fault.breaks_contract or not runs.completed[fault.genotype].any()]
    for fault in hopeless:
        if fault.breaks_contract or fault.reason not in by_chance:
            return _failed(probe, fault, genotypes, fix)
    if hopeless:
        return Verdict("note", f"at one end every run failed: {_failed(probe, hopeless[0], genotypes, fix).text}")
    return Verdict("ok", "it runs at both ends of every range")


def repeats(probe: Probe) -> Verdict:
    fix = (
        "Draw every random number from the run's seed, declare the model stochastic if it draws any, and reset "
        "whatever a run changes. A command that cannot reset itself can have restart_after = 1."
    )
    if not probe.same(probe.run(probe.sample).values, probe.sampled.values):
        return Verdict("FAIL", "the same parameters and seed gave other predictions the second time", fix)
    probe.restart()
    if not probe.same(probe.run(probe.sample).values, probe.sampled.values):
        return Verdict("FAIL", "the same parameters and seed gave other predictions in a fresh process", fix)
    return Verdict("ok", "the same seed gives the same predictions")


def seeds(probe: Probe) -> Verdict:
    # The run numbers stay as they were, so that counterbalancing is not taken for noise.
    others = ((probe.seeds + 1_000_003 * step) % 2**31 for step in range(1, 5))
    differs = any(not probe.same(probe.run(probe.sample, other).values, probe.sampled.values) for other in others)
    if differs and not probe.model.stochastic:
        fix = "Declare it stochastic, or it will be fitted to the luck of one run."
        return Verdict("FAIL", "it claims to be deterministic, but another seed gave other predictions", fix)
    if probe.model.stochastic and not differs:
        fix = "Remove any seed that the model sets itself. If it draws no random numbers, set stochastic to false."
        return Verdict("FAIL", "it claims to be stochastic, but every seed gave the same predictions", fix)
    return Verdict("ok", "another seed gives other predictions" if differs else "the seed has no effect, as declared")


def order(probe: Probe) -> Verdict:
    expected, last = probe.sampled.values, len(probe.seeds) - 1
    fix = "Let each run start from scratch: reset what it changes, and let it see no other run's parameters or seed."
    if not probe.same(probe.run(probe.sample[::-1]).values, expected[::-1], regrouped=True):
        return Verdict("FAIL", "predictions changed when the genotypes came in the opposite order", fix)
    for index, genotype in enumerate(probe.sample):
        alone = probe.run(genotype[None], probe.seeds[last:], first_run=last)
        if not probe.same(alone.values[0, 0], expected[index, last], regrouped=True):
            return Verdict("FAIL", "a run's predictions changed when it was sent by itself", fix)
    return Verdict("ok", "neither batch nor order matters")


def effects(probe: Probe) -> Verdict:
    idle = [gene.name + gene.suffix for gene, columns in _free(probe) if not _has_effect(probe, gene, columns)]
    if idle:
        fix = (
            "Check that the model reads each under this name. If it plays no part in this design, fix it in the study."
        )
        return Verdict("FAIL", f"changing {' or '.join(idle)} changed no prediction", fix)
    return Verdict("ok", "every free parameter changes some prediction")


def looks_ahead(probe: Probe) -> Verdict | None:
    experiments = [pair for pair in zip(probe.setting.experiments, probe.setting.scored, strict=True) if pair[0].inputs]
    genotypes, compared = probe.working[:3], 0
    for experiment, scored in experiments:
        shape = (len(genotypes), len(probe.seeds), len(probe.measures), experiment.rows)
        before = probe.run(genotypes, only=experiment)
        # In simulation a model returns each input as a measure, and in prediction it may hand back an unscored one.
        predicted = scored.any(axis=1) | np.isin(probe.measures, experiment.inputs, invert=True)
        for row, columns, altered in _altered_futures(experiment):
            try:
                after = probe.run(genotypes, only=altered)
            except Refused:
                continue
            both = before.completed & after.completed
            compared += int(both.any())
            past = [runs.values.reshape(shape)[both][:, predicted, : row + 1] for runs in (before, after)]
            if not probe.same(*past, regrouped=True):
                return Verdict(
                    "FAIL",
                    f"changing {' and '.join(columns)} from row {row + 1} of {experiment.name!r} on changed a "
                    f"prediction for row {row + 1} or an earlier one",
                    "Predict each row first, and only then learn from its inputs. Use no total or mean of an input.",
                )
    if experiments and not compared:
        return Verdict("note", "not tested: the model completed no run with altered inputs")
    return Verdict("ok", "no prediction uses the inputs of its own row or a later one") if experiments else None


def cost(probe: Probe) -> Verdict:
    """A warm model's time, and its noise."""
    runs = _NOISE_RUNS if probe.model.stochastic else 1
    genotypes = probe.working[:1] if probe.model.stochastic else probe.working
    started = time.perf_counter()
    result = probe.run(genotypes, np.arange(1, runs + 1))
    seconds = (time.perf_counter() - started) / result.completed.size / len(probe.setting.experiments)
    text = f"a run takes about {seconds:.3g} s" if seconds >= 0.1 else f"a run takes about {seconds * 1000:.2g} ms"
    if probe.model.stochastic:
        edges = np.cumsum([scored.size for scored in probe.setting.scored])[:-1]
        parts = [part.reshape(runs, len(probe.measures), -1) for part in np.split(result.values[0], edges, axis=1)]
        variances = np.ma.masked_invalid(np.concatenate(parts, axis=2)).var(axis=0, ddof=1).mean(axis=1)
        noise = [
            f"{variance**0.5:.2g} in {measure}"
            for measure, variance in zip(probe.measures, variances.tolist(), strict=True)
            if variance is not None
        ]
        text += f"; the SD between runs is about {', '.join(noise)}" * bool(noise)
    return Verdict("ok", text)


CHECKS: dict[str, Callable[[Probe], Verdict | None]] = {
    "answers": answers,
    "bounds": bounds,
    "repeats": repeats,
    "seeds": seeds,
    "order": order,
    "effects": effects,
    "look-ahead": looks_ahead,
    "cost": cost,
}
_NEED_REPEATS = ("seeds", "order", "effects", "look-ahead")


def run_checks(probe: Probe) -> Iterator[tuple[str, Verdict]]:
    skipped: tuple[str, ...] = ()
    for name, check in CHECKS.items():
        if name in skipped or not (verdict := check(probe)):
            continue
        yield name, verdict
        if verdict.status == "FAIL" and name in ("answers", "repeats"):
            skipped = tuple(CHECKS)[1:] if name == "answers" else _NEED_REPEATS
            yield "skipped", Verdict("note", f"until that is mended: {', '.join(skipped)}")


def _failed(probe: Probe, fault: Fault, genotypes: Floats, fix: str) -> Verdict:
    where = show_genotype(probe.space, genotypes[fault.genotype])
    log = "\n".join(line[:200] for line in fault.log.splitlines()[-_MOST_LOG_LINES:])
    return Verdict("FAIL", fault.reason + f" (with {where})" * bool(where), fix, log)


def _free(probe: Probe) -> list[tuple[Gene, slice]]:
    return [
        (gene, part) for gene, part in zip(probe.space.genes, probe.space.column_slices, strict=True) if not gene.fixed
    ]


def _extremes(gene: Gene) -> Floats:
    """Both ends of a range, every choice, or every corner of a simplex."""
    return gene.values(np.eye(gene.coordinates) if gene.simplex or gene.choices else np.array([[0.0], [1.0]]))


def _with(genotype: Floats, columns: slice, values: Floats) -> Floats:
    changed = genotype.copy()
    changed[columns] = values
    return changed


def _has_effect(probe: Probe, gene: Gene, columns: slice) -> bool:
    """Several genotypes are tried, since one parameter can switch another off."""
    for base in probe.working:
        values = np.unique([base[columns], *_extremes(gene), *probe.sample[:2, columns]], axis=0)
        runs = probe.run(np.array([_with(base, columns, one) for one in values]))
        if not probe.same(runs.values, runs.values[:1], regrouped=True):
            return True
    return False


def _altered_futures(experiment: Experiment) -> Iterator[tuple[int, tuple[str, ...], Experiment]]:
    """Copies whose inputs differ from some row on: each column by itself, and all, since changes can cancel."""
    rows = experiment.rows
    # The first rows in full, so that cuts cannot all miss one position in a short cycle of trials.
    cuts = {*range(min(rows, _MOST_CUTS // 2)), *np.linspace(0, rows - 1, _MOST_CUTS // 2).astype(int).tolist()}
    changed = {name: _other_values(experiment.design[name]) for name in experiment.inputs}
    for row in sorted(cuts):
        for columns in dict.fromkeys([*((name,) for name in experiment.inputs), experiment.inputs]):
            design = experiment.design | {name: experiment.design[name][:row] + changed[name][row:] for name in columns}
            if design != experiment.design:
                yield row, columns, dataclasses.replace(experiment, design=design)


def _other_values(column: list[Any]) -> list[Any]:
    """Each cell becomes another of the column's values, which the model is known to take. Empty cells stay."""
    seen = list(dict.fromkeys(cell for cell in column if cell is not None))
    if len(seen) == 1 and not isinstance(seen[0], str):
        seen.append(int(not seen[0]))
    following = dict(zip(seen, seen[1:] + seen[:1], strict=True))
    return [following.get(cell) for cell in column]
