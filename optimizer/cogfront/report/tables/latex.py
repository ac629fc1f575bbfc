"""Tables as LaTeX, for the booktabs and longtable packages."""

from cogfront.report.tables.table import Cell, Table, numeric_columns
from cogfront_adapter.names import printable

_LINE_CHARACTERS = 108  # that fit across 16 cm in small type
_WIDEST_COLUMN = 30

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {c: f"{{{c}}}" for c in "[]*-'"}  # or they could be read as an option of the command before, or be joined
    | {chr(ord("α") + index): f"$\\{name}$" for index, name in enumerate(_GREEK.split()) if name != "-"}
    | {c: f"$\\{name}$" for c, name in zip("ΓΔΘΛΞΠΣΥΦΨΩ", _CAPITALS.split(), strict=True)}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "ο": "o",
        "±": r"$\pm$",
        "²": r"$^2$",
        "−": "$-$",
    }
)


def escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def to_latex(table: Table) -> str:
    """A wide table is cut into parts that each repeat the columns that name a row. A long one runs over pages."""
    header, cells = table.grid()
    numeric = numeric_columns(cells) or [False] * len(header)
    lengths = [max([len(name), *(len(row[k].text) for row in cells)]) for k, name in enumerate(header)]
    widths = [min(length, _WIDEST_COLUMN) + 2 for length in lengths]
    naming = [0] if len(header) < 3 or numeric[1] else [0, 1]
    parts = [[*naming]]
    for k in range(len(naming), len(header)):
        if sum(widths[one] for one in parts[-1]) + widths[k] > _LINE_CHARACTERS:
            parts.append([*naming])
        parts[-1].append(k)

    lines = [r"% Needs \usepackage{booktabs,longtable}", r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}"]
    lines.append(r"\setlength{\LTcapwidth}{\linewidth}")
    for number, part in enumerate(parts):
        wrapped = f"p{{{_WIDEST_COLUMN / _LINE_CHARACTERS:.2f}\\linewidth}}"
        kinds = "".join(wrapped if lengths[k] > _WIDEST_COLUMN else "r" if numeric[k] else "l" for k in part)
        words = f"{table.title}, continued." if number else f"{table.title}. {table.caption}"
        heading = [r"\toprule", _row([Cell(header[k]) for k in part]), r"\midrule"]
        lines += [r"\addtocounter{table}{-1}"] * (number > 0)
        lines += [rf"\begin{{longtable}}{{{kinds}}}", rf"\caption[]{{{escaped(' '.join([words, *table.notices]))}}}\\"]
        lines += [*heading, r"\endfirsthead", *heading, r"\endhead", *(_row([row[k] for k in part]) for row in cells)]
        lines += [r"\bottomrule", r"\end{longtable}"]
    return "\n".join([*lines, r"\endgroup", ""])


def _row(cells: list[Cell]) -> str:
    texts = [escaped(one.text.replace("-", "−") if one.numeric else one.text) for one in cells]
    return " & ".join(rf"\textbf{{{t}}}" if one.strong else t for t, one in zip(texts, cells, strict=True)) + r" \\"
