"""Truth tables in text files and workbooks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tcircuit.errors import InputError
from tcircuit.model.circuit import Circuit, Listing
from tcircuit.model.cubes import ONE, ZERO
from tcircuit.model.network import listed
from tcircuit.read.file import File, quoted
from tcircuit.read.operators import default_outputs
from tcircuit.read.ports import check_unique, numbered
from tcircuit.read.table.columns import complete_inputs, doubtful_inputs, trailing_inputs
from tcircuit.read.table.rows import Origin, bipolar_names, circuit_of
from tcircuit.read.table.sheet import BLANK, MINUS_ONE, NoTableError, Sheet, plain

Names = Sequence[str] | None
Ports = tuple[list[int], list[int]]  # the columns of the inputs and of the outputs


def read_table_file(file: File, is_workbook: bool, inputs: Names, outputs: Names) -> Circuit:
    """`inputs` and `outputs` name columns. Given both, the rest are ignored. Raises RealDataError for other numbers."""
    try:
        return _truth_table(file, is_workbook, inputs, outputs)
    except InputError as fault:
        from tcircuit.read.table.data_sheet import refusal_of

        raise refusal_of(fault, file, is_workbook, inputs, outputs) from None


def _truth_table(file: File, is_workbook: bool, inputs: Names, outputs: Names) -> Circuit:
    sheet, remark = sheet_in(file, is_workbook, [*inputs, *outputs] if inputs is not None and outputs else ())
    if not sheet.lines:
        raise sheet.error("no rows follow the header", sheet.header_line)
    source = File(sheet.file or file.name, b"")
    check_unique([plain(name) for name in (*(inputs or ()), *(outputs or ()))], "--inputs and --outputs", source)
    if sheet.has_header:
        left, right = _named_ports(sheet, inputs, outputs, source)
        names = inputs or [sheet.names[k] for k in left], outputs or [sheet.names[k] for k in right]
    else:
        left, right = _unnamed_ports(sheet, inputs, outputs)
        numbers = inputs or numbered("x", len(left))
        names = numbers, outputs or default_outputs(len(right), set(numbers))
    given, values = np.hsplit(sheet.bits(left + right), [len(left)])
    signs = (
        bipolar_names(side, (codes == MINUS_ONE).any(axis=0), (codes == ZERO).any(axis=0))
        for side, codes in zip(names, (sheet.codes[:, left], sheet.codes[:, right]), strict=True)
    )
    listing = Listing(given, values, *signs)
    circuit = circuit_of(*names, listing, Origin(sheet.file, sheet.lines), remark)
    if inputs is not None or _layout(sheet)[1]:
        return circuit
    return replace(circuit, notes=(*_doubts(listing, *names, are_outputs_named=bool(outputs)), *circuit.notes))


def sheet_in(
    file: File, is_workbook: bool, wanted: Sequence[str], read: Callable[[str, str, Sequence[str]], Sheet] = Sheet
) -> tuple[Sheet, str]:
    """The file's one table, and a remark on where it is if a workbook has several sheets."""
    if not is_workbook:
        return read(file.text(), file.name, wanted), ""
    from tcircuit.read.table.workbook import sheets_of

    texts = {title: text for title, text in sheets_of(file).items() if text.strip()}
    if len(texts) < 2:
        return read("".join(texts.values()), file.name, wanted), ""
    sheets, failures = {}, []
    for title, text in texts.items():
        try:
            sheets[title] = read(text, f"{file.name}, sheet {quoted(title)}", wanted)
        except NoTableError as error:
            failures.append(error)
    if len(sheets) > 1:
        cure = "hide all but one, or name the columns of one with --inputs and --outputs"
        raise file.error(f"several sheets hold a table: {listed(sheets)}; {cure}")
    if not sheets:
        raise failures[0]
    title, sheet = sheets.popitem()
    return sheet, f"Sheet: {title}."


def _doubts(listing: Listing, inputs: Sequence[str], outputs: Sequence[str], are_outputs_named: bool) -> list[str]:
    """A note on a column that may be on the wrong side, where neither --inputs nor a divider says."""
    if are_outputs_named:
        if (count := complete_inputs(np.hstack([listing.rows, listing.values]))) and count < len(inputs):
            return [f"{quoted(inputs[count])} is read as an input; if it is not one, name the inputs with --inputs"]
        return []
    for name, column in zip(outputs[:-1], listing.values.T, strict=False):
        # Two rows prove little; a constant may be a bias input, and an x may stand for both values.
        if len(inputs) == 1 or set(np.unique(column)) != {ZERO, ONE}:
            return [f"{quoted(name)} is read as an output; if it is an input, name the outputs with --outputs"]
    return []


def _named_ports(sheet: Sheet, inputs: Names, outputs: Names, source: File) -> Ports:
    if inputs is not None and outputs:
        return sheet.columns(inputs), sheet.columns(outputs)
    every, divided = _layout(sheet)
    if outputs:
        right = sheet.columns(outputs)
        left = sorted(set(divided[0] if divided else every) - set(right))
    elif inputs is None:
        left, right = divided or _by_content(sheet, every)
    else:
        left = sheet.columns(inputs)
        right = divided[1] if divided else sorted(set(every) - set(left))
        if disputed := set(divided[0]) ^ set(left) if divided else set():
            cause = f"--inputs and the divider disagree on whether {quoted(sheet.names[min(disputed)])} is an input"
            raise sheet.error(f"{cause}; name the outputs with --outputs too", sheet.header_line)
        if not right:
            raise sheet.error("--inputs names every column, which leaves no output", sheet.header_line)
    # An output may have the name of the input that it copies.
    for columns in (left, right) if divided else (left + right,):
        check_unique([sheet.names[k] for k in columns], "the columns", source, sheet.header_line)
    return left, right


def _unnamed_ports(sheet: Sheet, inputs: Names, outputs: Names) -> Ports:
    """With no header, the options give names to the columns in their order."""
    every, divided = _layout(sheet)
    if divided or (inputs is None and not outputs):
        left, right = divided or _by_content(sheet, every)
    else:
        count = len(inputs) if inputs is not None else max(0, len(every) - len(outputs or ()))
        left, right = every[:count], every[count:]
    if not right:
        raise sheet.error(f"the rows have only {len(every):,} columns, which leaves no output", sheet.lines[0])
    for option, names, columns in (("inputs", inputs, left), ("outputs", outputs, right)):
        if names and len(names) != len(columns):
            cause = f"the table has no header and {len(columns):,} {option}, but --{option} names {len(names):,}"
            raise sheet.error(cause, sheet.lines[0])
    return left, right


def columns_by_position(sheet: Sheet, inputs: Sequence[str]) -> list[int]:
    every = [k for group in _groups(sheet) for k in group]
    if len(every) != len(inputs):
        cause = f"the table has no header, and {len(every):,} columns for {len(inputs):,} inputs"
        raise sheet.error(f"{cause}; add a first line that names the columns", sheet.lines[0])
    return every


def _layout(sheet: Sheet) -> tuple[list[int], Ports | None]:
    """Every column that holds values, and the two sides if something divides them."""
    groups = _groups(sheet)
    every = [k for group in groups for k in group]
    if len(groups) > 2 and len(groups) < len(every):
        cure = "keep only the one between inputs and outputs, or name the columns with --inputs and --outputs"
        raise sheet.error(f"{len(groups) - 1} empty or | columns divide the table; {cure}", sheet.header_line)
    if len(groups) == len(sheet.lines) == 1 and not sheet.names[0] and next(sheet.cells(0)) == "|":
        groups.insert(0, [])  # constants have no inputs
    words = sheet.words(every)
    if len(groups) == 1 and len(set(words)) == 2 < len(words):  # as in `00 1`
        groups = [every[: words.count(words[0])], every[words.count(words[0]) :]]
    return every, (groups[0], groups[1]) if len(groups) == 2 else None


def _by_content(sheet: Sheet, every: list[int]) -> Ports:
    """A complete table shows where its inputs end. In any other, the last cell of a row is the output."""
    words = sheet.words(every)
    starts = [k for k in range(1, len(every)) if words[k] != words[k - 1]]  # a bus is never divided
    count = starts[-1] if starts else len(every) - 1
    cells = sheet.bits(every)
    complete = complete_inputs(cells)
    cure = "name the inputs with --inputs or the outputs with --outputs"
    if (doubtful := doubtful_inputs(cells, complete)) and doubtful in starts[:-1]:
        unclear = listed(sheet.names[k] for k in every[doubtful:count])
        cause = f"the first {doubtful} columns decide the rest, so these may be inputs or outputs: {unclear}"
        raise sheet.error(f"{cause}; {cure}, or put a column of | between them", sheet.header_line or sheet.lines[0])
    if not complete and (trailing := trailing_inputs(cells)):
        cause = f"the last {trailing} columns list every combination, so the outputs may come first"
        raise sheet.error(f"{cause}; {cure}", sheet.header_line or sheet.lines[0])
    if complete and (complete in starts or not starts):
        count = complete
    return every[:count], every[count:]


def _groups(sheet: Sheet) -> list[list[int]]:
    """The named columns, as the empty ones divide them."""
    groups: list[list[int]] = [[]]
    is_empty = (sheet.codes == BLANK).all(axis=0)
    for k, name in enumerate(sheet.names):
        if name:
            groups[-1].append(k)
        elif is_empty[k]:
            groups.append([])
        elif k or not _is_index(sheet):
            raise sheet.error(f"column {k + 1} has values but no name; add one to the header", sheet.header_line)
    return [group for group in groups if group]


def _is_index(sheet: Sheet) -> bool:
    """pandas writes the number of each row in an unnamed first column."""
    cells = list(sheet.cells(0))
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) > 2
