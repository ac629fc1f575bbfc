"""What a set of fits found, as tables, figures and a page."""

from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from cogfront.record.record import make_folder
from cogfront.report.csv_files import write_whole
from cogfront.report.drawing.figure import Figure
from cogfront.report.page.page import templates
from cogfront.report.tables.table import Table


@dataclass
class Digest:
    title: str
    headline: str
    tables: dict[str, Table]  # these and the figures are keyed by their file names
    figures: dict[str, Figure] = field(default_factory=dict)
    printed: tuple[str, ...] = ()  # the tables that are short enough for a terminal
    notices: list[str] = field(default_factory=list)  # must be said wherever these results are shown
    method: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    stopped: list[str] = field(default_factory=list)  # why theories could not be fitted

    def __post_init__(self) -> None:
        self.notices = [notice for notice in self.notices if notice]
        self.tables = {name: table for name, table in self.tables.items() if table.rows}
        self.figures = {name: figure for name, figure in self.figures.items() if figure.shapes}
        for table in self.tables.values():
            table.notices = self.notices
        for figure in self.figures.values():
            figure.add_footnotes(self.notices)

    def write(self, folder: Path) -> None:
        self._save(folder, ("csv",), ())
        write_whole(folder / "report.html", self.page().encode(errors="replace"))

    def export(self, folder: Path) -> list[Path]:
        return self._save(folder, ("csv", "tex"), ("svg", "pdf"))

    def _save(self, folder: Path, table_endings: tuple[str, ...], figure_endings: tuple[str, ...]) -> list[Path]:
        make_folder(folder)
        written = []
        for items, endings in ((self.tables, table_endings), (self.figures, figure_endings)):
            for name, item in items.items():
                for ending in endings:
                    written.append(folder / f"{name}.{ending}")
                    item.save(written[-1])
        return written

    def page(self) -> str:
        template = templates().from_string(files(__package__).joinpath("digest.html").read_text("utf-8"))
        return template.render(
            digest=self, style=files("cogfront.report.page").joinpath("report.css").read_text("utf-8")
        )
