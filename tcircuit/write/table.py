"""The truth table, or state table, as CSV for programs and spreadsheets, and as Markdown or LaTeX for a page."""

import csv as csv_format
import re
from collections.abc import Sequence
from io import StringIO

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit
from tcircuit.model.evaluation import Values, all_rows
from tcircuit.model.names import Namespace, note_renamed, shown
from tcircuit.model.network import Network
from tcircuit.model.tabulation import hidden_names, output_names, spell, values_on
from tcircuit.units.display import Display
from tcircuit.units.sums import check_size, sum_columns, sums_in_words
from tcircuit.write import WriteOptions, timing_of

MAX_CSV_INPUTS, MAX_PAGE_INPUTS = 20, 12
MAX_CELLS = 1 << 27
_PAGE_COLUMNS = 20  # hidden units are shown when the table is no wider than this with them
_PAGE_ROWS = 32
_REGISTERS_NAMED, _MOST_NAMED = 4, 24  # with their initial values; and as exceptions


def csv(network: Network, options: WriteOptions, notes: list[str]) -> bytes:
    """It reads back as the same function: where there are several outputs, a column of `|` comes before them."""
    core = _tabulated(network, MAX_CSV_INPUTS, options, notes)
    if options.sums:
        notes.append("a .csv table has no sums, so that it reads back; .md and .tex have them")
    rows, ports = all_rows(len(core.inputs)), [*core.inputs, *output_names(core)]
    values = np.hstack([rows, values_on(core, rows)])
    return csv_of(ports, values, notes, len(core.inputs) if len(core.outputs) > 1 else None)


def csv_of(ports: Sequence[str], values: Values, notes: list[str], divided_at: int | None = None) -> bytes:
    namespace = Namespace(_spell_cell, ports)
    names = [namespace.claim(name) for name in ports]
    note_renamed(ports, names, notes)
    count, divider = divided_at or 0, ["|"] * (divided_at is not None)
    header = StringIO()
    csv_format.writer(header).writerow([*names[:count], *divider, *names[count:]])
    text = np.full((len(values), len(names) + len(divider), 2), ord(","), np.uint8)
    text[:, :, 0] = ord("|")
    text[:, :count, 0] = spell(values[:, :count])
    text[:, count + len(divider) :, 0] = spell(values[:, count:])
    text[:, -1:, 1] = ord("\n")
    mark = "" if header.getvalue().isascii() else "\ufeff"  # without it, Excel takes UTF-8 for its own code page
    return f"{mark}{header.getvalue()[:-2]}\n".encode() + text.tobytes()


def markdown(network: Network, options: WriteOptions, notes: list[str]) -> str:
    groups, rows = _page_table(network, options, notes)
    names = [re.sub(r"[^\w ]|(?<![^\W_])_|_(?![^\W_])", _escape_markdown, name) for group in groups for name in group]
    widths = [max(3, *map(len, column)) for column in zip(names, *rows, strict=True)]
    rule = [f":{'-' * (width - 2)}:" for width in widths]
    return "".join(f"| {' | '.join(map(str.center, row, widths))} |\n" for row in (names, rule, *rows))


def latex(network: Network, options: WriteOptions, notes: list[str]) -> str:
    """A table to `\\input`. It needs no package unless it is longer than a page."""
    groups, rows = _page_table(network, options, notes)
    names = [rf"\texttt{{{''.join(map(_escape_latex, name))}}}" for group in groups for name in group]
    is_long, is_signed = len(rows) > _PAGE_ROWS, any(cell[0] in "+-" for row in rows for cell in row)
    kind = "longtable" if is_long else "tabular"
    if is_long:
        notes.append(r"the table runs over pages, and needs \usepackage{longtable}")
    lines = [
        rf"\begin{{{kind}}}{{{'|'.join('c' * len(group) for group in groups if group)}}}",
        " & ".join(names) + r" \\ \hline" + r" \endhead" * is_long,
        *(" & ".join(f"${cell}$" if is_signed else cell for cell in row) + r" \\" for row in rows),
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _page_table(
    network: Network, options: WriteOptions, notes: list[str]
) -> tuple[list[list[str]], list[Sequence[str]]]:
    """The names of the inputs, any sums, the hidden units and the outputs, and the cells."""
    network = _tabulated(network, MAX_PAGE_INPUTS, options, notes)
    display, hidden = Display(network, options.show, options.bipolar), hidden_names(network)
    with_hidden = options.sums or len(network.inputs) + len(hidden) + len(network.outputs) <= _PAGE_COLUMNS
    rows, sums = all_rows(len(network.inputs)), {}
    if options.sums:
        check_size(display, len(rows))
        sums = sum_columns(display, rows)
        notes.append(sums_in_words(display))
    signs = np.array(["-1", "+1"] if display.bipolar else ["0", "1"])
    cells = np.column_stack([signs[rows], *sums.values(), signs[values_on(network, rows, with_hidden)]])
    groups = network.inputs, list(sums), hidden * with_hidden, output_names(network)
    return [list(map(shown, group)) for group in groups], cells.tolist()


def state_in_words(source: Circuit | Network, bipolar: bool = False, has_nexts: bool = True) -> str:
    """What a table of the core leaves out."""
    signs = ("-1", "+1") if bipolar else ("0", "1")
    common, rare = sorted((0, 1), key=lambda value: -sum(initial == value for _, _, initial in source.registers))
    if len(source.registers) <= _REGISTERS_NAMED:
        starts = ", ".join(f"{shown(name)} = {signs[initial]}" for name, _, initial in source.registers)
        words = f"The state starts at {starts}."
    else:
        others = [shown(name) for name, _, initial in source.registers if initial == rare]
        more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
        words = f"The registers start at {signs[common]}"
        words += f", but {', '.join(others[:_MOST_NAMED])}{more} at {signs[rare]}." if others else "."
    if isinstance(source, Network) and source.timing:
        return f"{words} NAME_next is NAME one tick later. The network has {timing_of(source.timing)}."
    return words + " NAME_next is NAME one step later." * has_nexts


def _tabulated(network: Network, most_inputs: int, options: WriteOptions, notes: list[str]) -> Network:
    """The network whose truth table is written."""
    core = network.core
    inputs, columns = len(core.inputs), len(core.inputs) + len(core.outputs)
    if inputs > most_inputs or columns << inputs > MAX_CELLS:
        raise InputError(
            f"the truth table has 2^{inputs} rows of {columns:,} cells, and this format is limited to "
            f"2^{most_inputs} rows and {MAX_CELLS:,} cells; use tcircuit run --rows for the rows that you need"
        )
    if network.registers:
        state = state_in_words(network, Display(network, bipolar=options.bipolar).bipolar)
        notes.append(f"this is a state table, in which registers are inputs. {state}")
    return core


def _spell_cell(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    name = "".join(c if c.isprintable() else "_" for c in name)
    name = re.sub(r"^ | $|^\|$|(?<=;)(?=[ \"]*[=+\-@])", "_", name)  # some spreadsheets split at semicolons
    return f"'{name}" if name[0] in "=+-@" else name


def _escape_markdown(match: re.Match[str]) -> str:
    """Entities, where some dialect would not heed a backslash."""
    sign = match[0]
    return f"\\{sign}" if sign in "*_[]`!." else f"&#{ord(sign)};" if sign in "\\<>&|~$^:@{}" else sign


def _escape_latex(sign: str) -> str:
    """The typewriter font has all of ASCII. Beyond Latin-1's letters, pdfLaTeX stops and XeLaTeX prints nothing."""
    if sign.isascii():
        return rf"\symbol{{{ord(sign)}}}" if sign in '\\{}$&#^_%~"<>|`' else sign
    return sign if "À" <= sign <= "ÿ" and sign not in "×÷ÐðÞþ" else f"$\\langle$U+{ord(sign):04X}$\\rangle$"
