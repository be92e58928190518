"""Whether two circuits or networks compute the same function: yes with a proof, no with a row, or undecided.

Designs with state are paired and joined here too, and then handed to `sequential`.
"""

from contextlib import suppress
from dataclasses import replace

from tcircuit import progress
from tcircuit.errors import InputError, ProofError, UndecidedError
from tcircuit.model.certificate import Certificate
from tcircuit.model.circuit import FALSE, Circuit, CircuitBuilder
from tcircuit.model.convert import as_circuit
from tcircuit.model.network import Network
from tcircuit.model.tables import TABLE_INPUTS
from tcircuit.prove import prove
from tcircuit.prove.checker import check
from tcircuit.prove.checker.exhaustive import differs_at_random, first_difference, on_every_row
from tcircuit.prove.equivalence.miter import Miter, join
from tcircuit.prove.equivalence.numbers import with_common_widths
from tcircuit.prove.equivalence.pairing import clock_notes, conflict, pair_ports
from tcircuit.prove.equivalence.verdict import Verdict
from tcircuit.solvers.budget import Budget

__all__ = ["BUDGETS", "Verdict", "compare", "verify"]

BUDGETS = {"fast": 6_000_000, "normal": 60_000_000, "high": 600_000_000}  # in steps
_ORDINARY_SIZE = 200_000  # of a miter, beyond which its budget grows in proportion
_INPUTS_PER_STEP = 14  # one step applies a gate to all the rows of this many inputs
_QUICK_STEPS = 1_000_000  # up to which trying every row is cheaper than loading a solver
_TABLE_PART = 4  # the budget is divided by this for a first try against a state table
_APART = ", apart from don't-cares"


def verify(
    first: Circuit | Network,
    second: Circuit | Network,
    *,
    by_position: bool = False,
    effort: str = "normal",
    certificate: Certificate | None = None,
) -> Verdict:
    """The answer for a user, which says what was compared. An output with no row to compare leaves it undecided."""
    if effort not in BUDGETS:
        raise InputError(f"effort must be one of {', '.join(BUDGETS)}, not {effort!r}")
    sides = with_common_widths(as_circuit(first), as_circuit(second), by_position)
    has_state, replayed = any(side.registers for side in sides), None
    if reason := conflict(*sides, by_position):
        return Verdict(False, has_state=has_state, reason=reason)
    if certificate and certificate.method == "comparison" and not (has_state or certificate.kept):
        effort = "high"  # it records nothing, so the compiler's search is repeated
    elif certificate:
        try:
            replayed = _replayed(*sides, second, certificate, by_position)
        except ProofError as error:
            if not _plainly_differ(*sides, by_position):
                cure = "give the source first, read with the options that it was compiled with; or leave --proof out"
                raise UndecidedError(f"the proof does not fit these two ({error}); {cure}") from None
    replayed = replayed or _against_table(*sides, by_position, effort)
    if replayed and not any(sides[0].dont_cares + sides[1].dont_cares):
        verdict = Verdict(True, replayed, has_state=has_state)
    else:
        verdict = (_on_steps if has_state else _on_rows)(join(*sides, by_position), effort, replayed)
    return replace(verdict, notes=verdict.notes + clock_notes(*sides))


def _against_table(first: Circuit, second: Circuit, by_position: bool, effort: str) -> str | None:
    """A state table's own proof, if the other side is a network that passes it. It is far quicker than a search."""
    for table, network in ((first, second), (second, first)):
        if table.machine and not any(network.dont_cares) and _are_aligned(table, network, by_position):
            from tcircuit.prove.checker.machine import prove_against_table

            with suppress(ProofError, UndecidedError):
                return prove_against_table(table.machine, network, BUDGETS[effort] // _TABLE_PART)
    return None


def _on_steps(miter: Miter, effort: str, replayed: str | None) -> Verdict:
    from tcircuit.prove.sequential.verdicts import behaviour

    return behaviour(miter, _budget(miter, effort), replayed, _hint(effort))


def _on_rows(miter: Miter, effort: str, replayed: str | None) -> Verdict:
    row, proof = (None, replayed) if replayed else _search(miter, effort)
    if row is not None:
        return miter.verdict([row])
    if not miter.has_dont_cares:
        return Verdict(True, proof)
    from tcircuit.prove.equivalence.coverage import coverage

    left_open, rows = coverage(miter, BUDGETS[effort])
    if left_open and rows:
        least, most, total = min(rows), max(rows), 1 << len(miter.circuit.inputs)
        span = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        proof = f"on {span} of the {total:,} rows" + ", depending on the output" * (least < most)
    elif left_open:
        proof += _APART
    return Verdict(True, proof, left_open=left_open)


def compare(
    first: Circuit | Network, second: Circuit | Network, *, by_position: bool = False, effort: str = "normal"
) -> Verdict:
    """The compiler's question: whether no row that both sides specify differs, even if there is no such row."""
    miter = join(as_circuit(first), as_circuit(second), by_position)
    row, proof = _search(miter, effort)
    return Verdict(True, proof + _APART * miter.has_dont_cares) if row is None else miter.verdict([row])


def _replayed(first: Circuit, second: Circuit, read: Circuit | Network, proof: Certificate, by_position: bool) -> str:
    """How the certificate proves the two equal, or else a ProofError. `read` is the second, with any timing."""
    if not _are_aligned(first, second, by_position):
        raise ProofError("the two sides do not have the same ports in the same order")
    if first.registers or second.registers or first.machine or proof.whole or proof.kept:
        return prove(first, read, proof, by_position=True)
    return check(first, second, proof)


def _are_aligned(first: Circuit, second: Circuit, by_position: bool) -> bool:
    inputs, outputs, _ = pair_ports(first, second, by_position)
    return inputs == first.inputs and list(outputs) == list(range(len(outputs)))


def _plainly_differ(first: Circuit, second: Circuit, by_position: bool) -> bool:
    """Whether a row or a sequence that tells the two apart is at hand."""
    if first.registers or second.registers:
        with suppress(UndecidedError):
            return not _on_steps(join(first, second, by_position), "fast", None)
        return False
    if not _are_aligned(first, second, by_position):
        return False
    is_narrow = len(first.inputs) <= TABLE_INPUTS
    return (is_narrow and first_difference(first, second) is not None) or differs_at_random(first, second)


def _search(miter: Miter, effort: str) -> tuple[list[int] | None, str]:
    """A row on which the sides differ, or else the words for how it was proved that there is none.

    Raises UndecidedError when the effort's budget runs out.
    """
    circuit, inputs, size = miter.circuit, len(miter.circuit.inputs), miter.steps_to_simulate
    if circuit.registers:
        raise ProofError("designs with registers cannot be compared row by row")
    budget = _budget(miter, effort)
    steps_for_all_rows = size << max(0, inputs - _INPUTS_PER_STEP)
    if inputs > TABLE_INPUTS and steps_for_all_rows > _QUICK_STEPS:
        from tcircuit.prove.equivalence.sweeping import sweep

        try:
            row = sweep(miter, Budget(min(budget, steps_for_all_rows)))
        except UndecidedError as error:
            if steps_for_all_rows > budget:
                raise UndecidedError(f"{error}{_hint(effort)}") from None
        else:
            return row, "by SAT sweeping"
    progress.advance("trying every row")
    number = first_difference(circuit, _never(circuit))
    row = None if number is None else [number >> k & 1 for k in reversed(range(inputs))]
    return row, on_every_row(inputs)


def _budget(miter: Miter, effort: str) -> int:
    return BUDGETS[effort] * max(miter.steps_to_simulate, _ORDINARY_SIZE) // _ORDINARY_SIZE


def _hint(effort: str) -> str:
    return "; --effort high tries ten times as long" if effort == "normal" else ""


def _never(circuit: Circuit) -> Circuit:
    return CircuitBuilder(circuit.inputs).build((name, FALSE) for name in circuit.outputs)
