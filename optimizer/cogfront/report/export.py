"""Writes every figure and table as files for a paper."""

from collections.abc import Sequence
from pathlib import Path

from cogfront.record.record import make_folder
from cogfront.report.csv_files import write_whole
from cogfront.report.results import Member, Results
from cogfront.report.tables.latex import escaped

DOCUMENT = "all-results.tex"


def export(results: Results, folder: Path, members: Sequence[Member] = ()) -> list[Path]:
    """Predictions are written for each theory's compromise, and for `members`. Returns the files."""
    make_folder(folder)
    figures, values = dict(results.figures), {}
    compromises = {f"predictions-{results.file_name(one)}": results.member(one.name) for one in results.findings.scored}
    chosen = {f"member-{one.row + 1}-{results.file_name(one.theory)}": one for one in members}
    for name, (theory, row) in (compromises | chosen).items():
        figures[name] = results.prediction_figure(theory.name, row + 1)
        values[name] = theory.name, row + 1

    files = []
    for items, endings in ((figures, ("svg", "pdf")), (results.tables, ("csv", "tex"))):
        for name, item in items.items():
            for ending in endings:
                files.append(folder / f"{name}.{ending}")
                item.save(files[-1])
    for name, member in values.items():
        files.append(folder / f"{name}.csv")
        results.prediction_table(*member).save(files[-1])

    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,longtable,graphicx}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\begin{document}",
        rf"\section*{{{escaped(results.findings.study.name)}}}",
        *map(escaped, results.findings.notices),
        *(rf"\input{{{name}.tex}}" for name in results.tables),
    ]
    for name, figure in figures.items():
        lines += [
            r"\clearpage\begin{figure}[!ht]\centering",
            rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{{name}.pdf}}",
            rf"\caption[]{{{escaped(f'{figure.title}. {figure.caption}')}}}",
            r"\end{figure}",
        ]
    write_whole(folder / DOCUMENT, "\n".join([*lines, r"\end{document}", ""]).encode())
    return [*files, folder / DOCUMENT]
