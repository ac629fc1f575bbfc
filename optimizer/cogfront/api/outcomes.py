"""Results as data frames and figures."""

import html
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cogfront.compare.digest import Digest
from cogfront.compare.folders import fitted_folders
from cogfront.compare.group import load_fits, summarise_group
from cogfront.compare.variants import GROUP
from cogfront.report import wording
from cogfront.report.csv_files import Row, front_table, history_table, with_notices
from cogfront.report.drawing.figure import Figure
from cogfront.report.files import PROVISIONAL_FRONT, write_files
from cogfront.report.results import Results
from cogfront.report.tables.table import Table
from cogfront_adapter.errors import CogfrontError, InputError, suggest

if TYPE_CHECKING:
    from pandas import DataFrame

Outcome = TypeVar("Outcome", bound="Summary")


def data_frame(columns: Sequence[str], rows: Sequence[Row]) -> "DataFrame":
    try:
        import pandas
    except ImportError:
        raise CogfrontError("data frames need pandas. Run `pip install pandas`.") from None
    return pandas.DataFrame(rows, columns=columns)


class Frames(Mapping[str, "DataFrame"]):
    """Tables by name, each with the columns of its CSV file."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables

    def __getitem__(self, name: str) -> "DataFrame":
        if (table := self._tables.get(name)) is None:
            raise KeyError(f"there is no table {name!r}. {suggest(name, self._tables)}")
        return data_frame(*with_notices(table.columns, table.rows, table.notices))

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"


class Summary:
    """What many fits, a prediction, an estimate or a verification came to."""

    def __init__(self, digest: Digest, folder: Path | None = None) -> None:
        self.digest, self.folder = digest, folder
        self.headline, self.warnings, self.figures = digest.headline, digest.warnings, digest.figures
        self.tables = Frames(digest.tables)

    def export(self, folder: str | Path) -> list[Path]:
        """Write every figure as SVG and PDF, and every table as CSV and LaTeX."""
        return self.digest.export(Path(folder))

    def __repr__(self) -> str:
        return "\n".join([*self.digest.notices, self.headline, *(f"Warning: {line}" for line in self.warnings)])

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(line)}</p>" for line in repr(self).splitlines()]
        for table in (self.digest.tables[name] for name in self.digest.printed if name in self.digest.tables):
            header, cells = table.grid()
            lines = [("th", header), *(("td", [cell.text for cell in row]) for row in cells[:100])]
            rows = ("".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts) for tag, texts in lines)
            parts.append(
                f"<table><caption>{html.escape(table.title)}</caption><tr>{'</tr><tr>'.join(rows)}</tr></table>"
            )
        return "".join(parts)


class Result(Summary):
    """One fit."""

    folder: Path

    def __init__(self, results: Results) -> None:
        self.results, self.findings, self.verdict = results, results.findings, results.verdict
        headline, warnings = wording.headline(results.verdict), wording.warnings(results.findings)
        digest = Digest(self.findings.study.name, headline, {}, printed=("best-scores",), warnings=warnings)
        digest.tables, digest.figures, digest.notices = results.tables, results.figures, self.findings.notices
        digest.stopped = [f"{one.name} stopped: {one.stopped}" for one in self.findings.theories if one.stopped]
        super().__init__(digest, results.folder)

    @property
    def front(self) -> "DataFrame":
        return data_frame(*front_table(self.findings))

    @property
    def history(self) -> "DataFrame":
        return data_frame(*history_table(self.findings))

    def parameters(self, theory: str, member: int | None = None) -> dict[str, object]:
        """Members count from 1, in the order of the theory's rows of the front. The default is its compromise."""
        found, row = self.results.member(theory, member)
        assert found.plan
        return dict(found.plan.space.shown(found.front.genotypes[row]))

    def predictions(self, theory: str, member: int | None = None) -> "DataFrame":
        return Frames({theory: self.results.prediction_table(theory, member)})[theory]

    def prediction_figure(self, theory: str, member: int | None = None) -> Figure:
        return self.results.prediction_figure(theory, member)

    def export(self, folder: str | Path) -> list[Path]:
        from cogfront.report.export import export

        return export(self.results, Path(folder))


class GroupResult(Summary):
    """A fit of each participant."""

    folder: Path

    def __init__(self, folder: Path) -> None:
        self.fits, participants = load_fits(folder)
        super().__init__(summarise_group(self.fits, participants), folder)

    @property
    def front(self) -> "DataFrame":
        return self.tables["front.provisional" if "front.provisional" in self.digest.tables else "front"]

    def participant(self, name: object) -> Result:
        if (fit := self.fits.get(str(name))) is None:
            raise InputError(f"{self.folder}: has no participant {name!r}. {suggest(str(name), self.fits)}")
        return Result(Results(fit.folder))

    def write(self) -> None:
        self.digest.write(self.folder)
        if "front" in self.digest.tables:
            (self.folder / PROVISIONAL_FRONT).unlink(missing_ok=True)


class Stopped(CogfrontError):
    """A theory could not be fitted. `result` has what the others came to."""

    def __init__(self, result: Summary) -> None:
        super().__init__("\n".join(result.digest.stopped))
        self.result = result


def open_results(folder: str | Path) -> Result | GroupResult:
    """Read what `run` has written, finished or not."""
    return Result(Results(folder)) if GROUP in fitted_folders(Path(folder)) else GroupResult(Path(folder))


def conclude(folder: Path) -> Result | GroupResult:
    """Write the results beside the records. Raises Stopped if a theory did."""
    result = open_results(folder)
    if isinstance(result, GroupResult):
        result.write()
    else:
        write_files(result.results)
    return unless_stopped(result)


def unless_stopped(summary: Outcome) -> Outcome:
    if summary.digest.stopped:
        raise Stopped(summary)
    return summary
