"""A pseudo-Boolean solver: conflict-driven clause learning over linear constraints, which logs its refutations.

A literal is `2 * variable + negated`. A constraint says that the coefficients of its true literals sum to at least a
bound, and its `slack` is how far those that are not false exceed the bound. So 2a + b + c >= 3 has a slack of 1, which
forces a. Learned clauses are constraints too, but keep no slack: only their first two literals are watched. Decisions
follow a move-to-front queue (Biere and Fröhlich, 2015).
"""

import numpy as np

from tcircuit.prove.checker.steps import MOST_LEMMAS
from tcircuit.solvers.arrays import INT32, INT64, Record, array_field
from tcircuit.solvers.jit import inner
from tcircuit.synth.compact.core.edits import emit
from tcircuit.synth.compact.core.graph import NONE, Graph, State

VARIABLES, CONSTRAINTS, TERMS = 1 << 15, 1 << 16, 1 << 19
REFUTED, SATISFIED, UNDECIDED = range(3)


class _Variable(Record):
    signal = value = phase = INT32  # the value is 0, 1 or NONE, and the phase is the last value that it had
    level = place = reason = seen = INT32  # of its assignment; `place` is on the trail
    older = newer = bumped = INT32  # the decision queue


class _Constraint(Record):
    start = end = slack = full_slack = largest = hint = INT64  # `hint` is the checker's name for it


class _Term(Record):
    literal = coefficient = constraint = next = INT32  # `next` has the same literal, among occurrences or watches


class Solver(Record):
    variable_count = constraint_count = term_count = assigned = propagated = level = INT64
    newest = search = bumps = clause_size = hint_count = INT64  # no variable newer than `search` is unassigned
    reaches_inputs = INT64  # whether the window does, so that a model is a real counterexample
    variables = _Variable.array_field(VARIABLES)
    constraints = _Constraint.array_field(CONSTRAINTS)
    terms = _Term.array_field(TERMS)  # of each constraint, by falling coefficient
    occurrences = watches = array_field(np.int32, 2 * VARIABLES)  # by literal, a first term: given, and learned
    trail = clause = array_field(np.int32, VARIABLES)  # the clause is the one being learned
    hints = array_field(np.int32, VARIABLES + 1)  # the constraints that it follows from, last first


@inner
def clear(solver: Solver) -> None:
    solver.variable_count = solver.constraint_count = solver.term_count = 0
    solver.assigned = solver.propagated = solver.level = 0


@inner
def add_variable(solver: Solver, signal: int, phase: int) -> int:
    v = solver.variable_count
    solver.variable_count += 1
    variable = solver.variables[v]
    variable.signal, variable.value, variable.phase, variable.seen = signal, NONE, phase, 0
    solver.occurrences[2 * v] = solver.occurrences[2 * v + 1] = NONE
    solver.watches[2 * v] = solver.watches[2 * v + 1] = NONE
    return v


@inner
def begin_constraint(solver: Solver, hint: int) -> None:
    constraint = solver.constraints[solver.constraint_count]
    constraint.start, constraint.full_slack, constraint.hint = solver.term_count, 0, hint


@inner
def add_literal(solver: Solver, literal: int, coefficient: int) -> None:
    terms, constraint, t = solver.terms, solver.constraints[solver.constraint_count], solver.term_count
    while t > constraint.start and terms[t - 1].coefficient < coefficient:
        terms[t].literal, terms[t].coefficient = terms[t - 1].literal, terms[t - 1].coefficient
        t -= 1
    terms[t].literal, terms[t].coefficient = literal, coefficient
    constraint.full_slack += coefficient
    solver.term_count += 1


@inner
def end_constraint(solver: Solver, bound: int) -> None:
    constraint = solver.constraints[solver.constraint_count]
    constraint.end = solver.term_count
    constraint.slack = constraint.full_slack = constraint.full_slack - bound
    constraint.largest = solver.terms[constraint.start].coefficient if constraint.end > constraint.start else 0
    for t in range(constraint.start, constraint.end):
        term = solver.terms[t]
        term.constraint, term.next = solver.constraint_count, solver.occurrences[term.literal]
        solver.occurrences[term.literal] = t
    solver.constraint_count += 1


@inner
def forget(solver: Solver, constraints: int) -> None:
    """Unassign everything, and keep only the first constraints. A model stays in the phases."""
    _backtrack(solver, NONE)
    if constraints < solver.constraint_count:
        start = solver.constraints[constraints].start
        for t in range(solver.term_count - 1, start - 1, -1):
            term = solver.terms[t]
            solver.watches[term.literal] = NONE
            if solver.occurrences[term.literal] == t:
                solver.occurrences[term.literal] = term.next
        solver.constraint_count, solver.term_count = constraints, start
    solver.level = 0


@inner
def assign(solver: Solver, literal: int, reason: int) -> None:
    variable = solver.variables[literal >> 1]
    variable.value = variable.phase = 1 - (literal & 1)
    variable.level, variable.place, variable.reason = solver.level, solver.assigned, reason
    solver.trail[solver.assigned] = literal
    solver.assigned += 1


@inner
def solve(solver: Solver, graph: Graph, conflicts: int) -> int:
    """Search for at most this many conflicts. The log gets every lemma, so after REFUTED it holds a refutation."""
    _queue_variables(solver)
    conflict, lemmas, logged = NONE, 0, 0
    for c in range(solver.constraint_count):
        if solver.constraints[c].slack < solver.constraints[c].largest and _force(solver, c):
            conflict = c
    while True:
        conflict = _propagate(solver, graph.state) if conflict == NONE else conflict
        is_full = solver.term_count + solver.variable_count > TERMS or solver.constraint_count == CONSTRAINTS
        if is_full or graph.state.log + 4 * VARIABLES > len(graph.log):
            return UNDECIDED
        if solver.level == 0 and (logged < solver.assigned or conflict != NONE):
            _log_facts(solver, graph, logged, conflict)
            logged = solver.assigned
        if conflict == NONE:
            if not _decide(solver):
                return SATISFIED
        elif solver.level == 0:
            return REFUTED
        elif lemmas >= min(conflicts, MOST_LEMMAS - 1):
            return UNDECIDED
        else:
            lemmas += 1
            _analyse(solver, conflict)
            _log_lemma(solver, graph)
            _learn(solver, -lemmas)
            graph.state.work += 8 * (solver.hint_count + solver.clause_size)
            conflict = NONE


@inner
def _force(solver: Solver, c: int) -> bool:
    """Assign the literals that a constraint cannot do without. True if it is violated."""
    constraint = solver.constraints[c]
    if constraint.slack < 0:
        return True
    for t in range(constraint.start, constraint.end):
        term = solver.terms[t]
        if term.coefficient <= constraint.slack:
            break
        if solver.variables[term.literal >> 1].value == NONE:
            assign(solver, term.literal, c)
    return False


@inner
def _propagate(solver: Solver, state: State) -> int:
    """The violated constraint, or NONE."""
    conflict, visits = NONE, 0
    while conflict == NONE and solver.propagated < solver.assigned:
        false = solver.trail[solver.propagated] ^ 1
        t = solver.occurrences[false]
        solver.propagated += 1
        while t != NONE:
            term = solver.terms[t]
            constraint = solver.constraints[term.constraint]
            constraint.slack -= term.coefficient
            if constraint.slack < constraint.largest and conflict == NONE and _force(solver, term.constraint):
                conflict = term.constraint
            t, visits = term.next, visits + 1
        if conflict == NONE and solver.watches[false] != NONE:
            conflict = _move_watches(solver, state, false)
    state.work += 2 * visits
    return conflict


@inner
def _move_watches(solver: Solver, state: State, false: int) -> int:
    """Each clause that watches a false literal finds another, or forces its last. Returns one that is violated."""
    terms, conflict, t = solver.terms, NONE, solver.watches[false]
    solver.watches[false] = NONE
    while t != NONE:
        term, clause, following = terms[t], solver.constraints[terms[t].constraint], terms[t].next
        other, spare = terms[2 * clause.start + 1 - t].literal, clause.start + 2
        if conflict == NONE and not _is_false(solver, other ^ 1):
            while spare < clause.end and _is_false(solver, terms[spare].literal):
                spare += 1
            if spare < clause.end:
                term.literal, terms[spare].literal = terms[spare].literal, false
            elif _is_false(solver, other):
                conflict = term.constraint
            else:
                assign(solver, other, term.constraint)
        _watch(solver, t)
        state.work += spare - clause.start
        t = following
    return conflict


@inner
def _is_false(solver: Solver, literal: int) -> bool:
    return solver.variables[literal >> 1].value == literal & 1


@inner
def _watch(solver: Solver, t: int) -> None:
    term = solver.terms[t]
    term.next, solver.watches[term.literal] = solver.watches[term.literal], t


@inner
def _backtrack(solver: Solver, level: int) -> None:
    variables = solver.variables
    while solver.assigned and variables[solver.trail[solver.assigned - 1] >> 1].level > level:
        solver.assigned -= 1
        literal = solver.trail[solver.assigned]
        variables[literal >> 1].value = NONE
        if solver.search == NONE or variables[literal >> 1].bumped > variables[solver.search].bumped:
            solver.search = literal >> 1
        t = solver.occurrences[literal ^ 1] if solver.assigned < solver.propagated else NONE
        while t != NONE:
            term = solver.terms[t]
            solver.constraints[term.constraint].slack += term.coefficient
            t = term.next
    solver.propagated, solver.level = min(solver.propagated, solver.assigned), level


@inner
def _queue_variables(solver: Solver) -> None:
    """The variables that were added first, which are the nearest to the question, are decided first."""
    count = solver.variable_count
    for v in range(count):
        variable = solver.variables[v]
        variable.newer, variable.older, variable.bumped = v - 1, v + 1 if v + 1 < count else NONE, count - v
    solver.newest = solver.search = 0 if count else NONE
    solver.bumps = count


@inner
def _decide(solver: Solver) -> bool:
    v = solver.search
    while v != NONE and solver.variables[v].value != NONE:
        v = solver.variables[v].older
    solver.search = v
    if v == NONE:
        return False
    solver.level += 1
    assign(solver, 2 * v + 1 - solver.variables[v].phase, NONE)
    return True


@inner
def _bump(solver: Solver, v: int) -> None:
    variables, variable = solver.variables, solver.variables[v]
    if v != solver.newest:
        variables[variable.newer].older = variable.older
        if variable.older != NONE:
            variables[variable.older].newer = variable.newer
        variable.older, variable.newer = solver.newest, NONE
        variables[solver.newest].newer = v
        solver.newest = v
    solver.bumps += 1
    variable.bumped = solver.bumps


@inner
def _analyse(solver: Solver, conflict: int) -> None:
    """Resolve back to the first unique implication point, which becomes the clause's first literal."""
    variables = solver.variables
    solver.clause_size, solver.hint_count = 1, 0
    place = solver.assigned
    pending = _explain(solver, conflict, NONE, place)
    while True:
        place -= 1
        literal = solver.trail[place]
        if variables[literal >> 1].seen:
            variables[literal >> 1].seen = 0
            pending -= 1
            if not pending:
                break
            pending += _explain(solver, variables[literal >> 1].reason, literal, place)
    solver.clause[0] = literal ^ 1
    solver.search = solver.newest


@inner
def _explain(solver: Solver, c: int, forced: int, before: int) -> int:
    """Mark enough false literals to explain why a constraint forced a literal. Counts those of the current level."""
    constraint = solver.constraints[c]
    solver.hints[solver.hint_count] = constraint.hint
    solver.hint_count += 1
    full_slack, pending = constraint.full_slack, 0
    for t in range(constraint.start, constraint.end):
        if solver.terms[t].literal == forced:
            full_slack -= solver.terms[t].coefficient
            break
    for t in range(constraint.start, constraint.end):
        if full_slack < 0:
            break
        literal = solver.terms[t].literal
        variable = solver.variables[literal >> 1]
        if variable.value != literal & 1 or variable.place >= before:
            continue
        full_slack -= solver.terms[t].coefficient
        if variable.level and not variable.seen:
            variable.seen = 1
            _bump(solver, literal >> 1)
            if variable.level == solver.level:
                pending += 1
            else:
                solver.clause[solver.clause_size] = literal
                solver.clause_size += 1
    return pending


@inner
def _learn(solver: Solver, hint: int) -> None:
    """Add the clause, with a literal of the level to go back to in second place."""
    level, clause, c, start = 0, solver.clause, solver.constraint_count, solver.term_count
    for k in range(1, solver.clause_size):
        variable = solver.variables[clause[k] >> 1]
        variable.seen = 0
        if variable.level > level:
            level, clause[1], clause[k] = variable.level, clause[k], clause[1]
    for k in range(solver.clause_size):
        term = solver.terms[start + k]
        term.literal, term.coefficient, term.constraint = clause[k], 1, c
    solver.constraint_count, solver.term_count = c + 1, start + solver.clause_size
    learned = solver.constraints[c]
    learned.start, learned.end, learned.hint = start, solver.term_count, hint
    learned.full_slack = solver.clause_size - 1
    for t in range(start, start + 2 if solver.clause_size > 1 else start):
        _watch(solver, t)
    _backtrack(solver, level)
    assign(solver, clause[0], c)


@inner
def _log_lemma(solver: Solver, graph: Graph) -> None:
    emit(graph, solver.clause_size)
    threshold = graph.state.log
    emit(graph, 1)
    for k in range(solver.clause_size):
        literal = solver.clause[k]
        emit(graph, solver.variables[literal >> 1].signal)
        emit(graph, 1 - 2 * (literal & 1))
        graph.log[threshold] -= literal & 1
    emit(graph, solver.hint_count)
    for k in range(solver.hint_count - 1, -1, -1):
        emit(graph, solver.hints[k])


@inner
def _log_facts(solver: Solver, graph: Graph, start: int, conflict: int) -> None:
    """An empty clause, whose hints repeat what was propagated before any decision."""
    emit(graph, 0)
    emit(graph, 0)
    count, previous = graph.state.log, NONE
    emit(graph, 0)
    for place in range(start, solver.assigned + 1):
        c = solver.variables[solver.trail[place] >> 1].reason if place < solver.assigned else conflict
        if c != NONE and (c != previous or place == solver.assigned):
            emit(graph, solver.constraints[c].hint)
        previous = c
    graph.log[count] = graph.state.log - count - 1
