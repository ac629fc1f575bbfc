"""A study, and everything that can be done with one."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, Unpack

from cogfront.api.carrier import Where, open_runner
from cogfront.api.outcomes import GroupResult, Result, Summary, conclude, unless_stopped
from cogfront.carriers.local.carrier import Job
from cogfront.compare import cross_validation, estimate, prediction, validation, verification
from cogfront.compare.folders import refuse_other_kind
from cogfront.compare.group import fit_each
from cogfront.compare.recovery import recover as recovery
from cogfront.compare.recovery.sampling import Assumed
from cogfront.compare.runner import Runner
from cogfront.compare.variants import GROUP, Studies, revised
from cogfront.study.file import StudyFile, read_file, read_participants, read_study
from cogfront.study.study import Search
from cogfront_adapter.errors import InputError, suggest
from cogfront_adapter.python_model import Model
from cogfront_adapter.toml_file import check_table

_ORIGIN = "the study"


class Study:
    """Takes the keys of a study file. A table may also be a data frame, and a model a function made with `@model`.

    The data are read and checked at once. A function is read, with the variables that it uses, whenever it is run.
    """

    def __init__(self, *, folder: str | Path = ".", **keys: Any) -> None:
        """Paths are relative to `folder`."""
        self._functions: dict[str, Model] = {}
        if isinstance(theories := keys.get("theories"), Mapping):
            keys["theories"] = {name: self._entry(name, theory) for name, theory in theories.items()}
        self._read(check_table(keys, StudyFile, _ORIGIN), Path(folder), _ORIGIN)

    @classmethod
    def load(cls, reference: str | Path, *, seed: int | None = None) -> Self:
        """Read a study file, or a bundled study by its name."""
        study = cls.__new__(cls)
        study._functions = {}
        study._read(*read_file(reference, seed))
        return study

    def _read(self, written: StudyFile, folder: Path, origin: str) -> None:
        self._written, self._folder, self._origin = written, folder.absolute(), origin
        self.fits: Studies = (
            read_participants(written, folder, origin) if written.per else {GROUP: read_study(written, folder, origin)}
        )

    def _entry(self, name: str, given: Any) -> Any:
        """A theory as a file would have it. A function stands in it by name until it is run."""
        entry = dict(given) if isinstance(given, Mapping) else {"model": given}
        self._functions.pop(name, None)
        if isinstance(model := entry.get("model"), Model):
            self._functions[name], entry["model"] = model, model.name
        elif isinstance(model, Path):
            entry["model"] = str(model)
        elif callable(model):
            raise InputError(f"theories.{name}: to be a model, a function needs `@model(measures=[...])` above it.")
        return entry

    @property
    def name(self) -> str:
        return self._written.name or "study"

    @property
    def participants(self) -> list[str]:
        """Those who are each fitted alone."""
        return [name for name in self.fits if name != GROUP]

    def __repr__(self) -> str:
        each = f", each of {len(self.participants)} participants" * bool(self.participants)
        return f"<Study {self.name}: {', '.join(self._written.theories)}{each}>"

    def with_theory(self, name: str, model: Model | str | Path, **keys: Any) -> Self:
        """A copy with one more theory, or with another under that name."""
        study = self._copy()
        return study._changed(theories=self._written.theories | {name: study._entry(name, {"model": model, **keys})})

    def with_search(self, **keys: Any) -> Self:
        """A copy with these keys of `[search]` changed."""
        search = self._written.search.model_dump(exclude_unset=True) | keys
        return self._copy()._changed(search=check_table(search, Search, f"{self._origin}: search"))

    def with_seed(self, seed: int) -> Self:
        return self._copy()._changed(seed=seed)

    def _copy(self) -> Self:
        study = copy.copy(self)
        study._functions = dict(self._functions)
        return study

    def _changed(self, **changes: Any) -> Self:
        keys = {key: getattr(self._written, key) for key in self._written.model_fields_set} | changes
        self._read(check_table(keys, StudyFile, self._origin), self._folder, self._origin)
        return self

    @contextlib.contextmanager
    def _ready(self, where: Where) -> Iterator[tuple[Runner, Studies]]:
        fits, held = self.fits, {}
        if self._functions:
            from cogfront.api.functions import pack

            if where.get("nats") is not None:
                raise InputError(
                    f"{self._origin}: theories.{min(self._functions)}: services run no code from a study. Save the "
                    "function in a .py file, start `cogfront worker` on it, and name that file as the model."
                )
            held = {name: pack(one, f"{self._origin}: theories.{name}") for name, one in self._functions.items()}
            theories = next(iter(fits.values())).theories
            theories = theories | {
                n: theories[n].model_copy(update={"model": one.reference}) for n, one in held.items()
            }
            fits = {participant: revised(study, theories=theories) for participant, study in fits.items()}
        with open_runner(where) as runner:
            yield runner, fits

    def _out(self, out: str | Path | None, suffix: str = "") -> Path:
        return default_folder(self.name + suffix) if out is None else Path(out)

    def run(self, out: str | Path | None = None, **where: Unpack[Where]) -> Result | GroupResult:
        """Fit the theories, or resume what `out` holds. Raises Stopped, after writing the results, if a theory did."""
        folder = self._out(out)
        with self._ready(where) as (runner, fits):
            if self.participants:
                fit_each(runner, fits, folder)
            else:
                refuse_other_kind(folder, "one fit")
                runner.run([Job(fits[GROUP], folder)])
        return conclude(folder)

    def estimate(self, **where: Unpack[Where]) -> Summary:
        """The runs and hours that `run` would take, from a timed trial of each model. Nothing is written."""
        with self._ready(where) as (runner, fits):
            return Summary(estimate.estimate(runner, fits))

    def predict(
        self,
        theory: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        *,
        fitted: str | Path | Summary | None = None,
        member: int | None = None,
        participant: object = None,
        runs: int | None = None,
        simulate: bool = False,
        **where: Unpack[Where],
    ) -> Summary:
        """Run one theory at given parameters. Any that are not given come from the results `fitted`."""
        theory = self._one("theory", theory, list(self._written.theories))
        whose = self._one("participant", participant, self.participants) if self.participants or participant else GROUP
        values: dict[str, object] = {}
        if folder := _folder_of(fitted):
            values = prediction.fitted_values(folder, whose, theory, member)
        elif member is not None:
            raise InputError("--member: says which member of a fitted front. Name the results with --from.")
        with self._ready(where) as (runner, fits):
            request = prediction.Request(theory, parameters or {}, values, runs, simulate)
            return Summary(prediction.predict(runner, fits[whose], request))

    def validate(
        self, settings: Any, theory: str | None = None, *, sets: int = 10, cap: int = 200, **where: Unpack[Where]
    ) -> Summary:
        """Tor & Ritter's validation table, for the settings in a file or a data frame."""
        theory = self._one("theory", theory, list(self._written.theories))
        if self.participants or not 1 <= sets <= cap <= 100_000:
            raise InputError("validation needs one fit of the whole group, and --sets at most --cap, up to 100,000.")
        listed = validation.read_settings(settings, theory)
        with self._ready(where) as (runner, fits):
            return Summary(validation.validate(runner, fits[GROUP], theory, listed, sets, cap))

    def _one(self, kind: str, given: object, known: list[str]) -> str:
        if given is None and len(known) == 1:
            return known[0]
        if given is None:
            raise InputError(f"{self._origin}: say which {kind} with --{kind}. {suggest('', known)}")
        if str(given) not in known:
            raise InputError(f"{self._origin}: has no {kind} {given!r}. {suggest(str(given), known)}")
        return str(given)

    def recover(
        self,
        out: str | Path | None = None,
        *,
        repeats: int = 20,
        theories: Sequence[str] = (),
        fitted: str | Path | Summary | None = None,
        n: int | None = None,
        noise: float | None = None,
        **where: Unpack[Where],
    ) -> Summary:
        """Simulate `repeats` data sets under each of `theories` (default: all), and fit every theory to each.

        Parameters come from the theories' ranges, or from the fronts of the results `fitted`. `n` and `noise` stand in
        where the data give no n or no sd.
        """
        if not (n is None or 1 <= n <= 10**9) or not (noise is None or 0 < noise < 1e100):
            raise InputError("--n must be 1 or more, and --noise a standard deviation above 0.")
        folder, names = self._out(out, "-recovery"), [theories] if isinstance(theories, str) else theories
        request = recovery.Request(repeats, names, _folder_of(fitted), Assumed(n, noise))
        with self._ready(where) as (runner, fits):
            return unless_stopped(Summary(recovery.recover(runner, fits, folder, request), folder))

    def cross_validate(
        self,
        out: str | Path | None = None,
        *,
        over: Literal["rows", "criteria", "experiments"] = "rows",
        folds: int | None = None,
        by: str | None = None,
        **where: Unpack[Where],
    ) -> Summary:
        """Fit without each fold in turn, and score on it. Rows that agree in the column `by` go together."""
        folder = self._out(out, "-cross-validation")
        with self._ready(where) as (runner, fits):
            scheme = cross_validation.Scheme(over, folds, by)
            return unless_stopped(Summary(cross_validation.cross_validate(runner, fits, folder, scheme), folder))


def verify(
    results: str | Path | Summary,
    study: Study | str | Path | None = None,
    *,
    tolerance: float = 1e-6,
    **where: Unpack[Where],
) -> Summary:
    """Rerun the fronts of `results` with their recorded seeds. Raises NotReproduced, naming what differs.

    The models are those of `study`, which must have the recorded data. Without it, they are where the record says.
    """
    folder = _folder_of(results) or Path()
    if not 0 <= tolerance < 1:
        raise InputError(f"--tolerance: must be from 0 to below 1, not {tolerance!r}.")
    if study is None:
        with open_runner(where) as runner:
            return Summary(verification.verify(runner, folder, None, tolerance))
    with (study if isinstance(study, Study) else Study.load(study))._ready(where) as (runner, fits):
        return Summary(verification.verify(runner, folder, fits, tolerance))


def default_folder(name: str) -> Path:
    return Path("results") / "".join(c if c.isalnum() or c in "-_" else "_" for c in name)


def _folder_of(results: str | Path | Summary | None) -> Path | None:
    return results.folder if isinstance(results, Summary) else None if results is None else Path(results)
