from tcircuit.solvers.arrays import Int64Array, Matrix
from tcircuit.solvers.jit import kernel
from tcircuit.synth.compact.core import pseudo_boolean as pb
from tcircuit.synth.compact.core import simplex
from tcircuit.synth.compact.core.graph import NONE, Graph, State


@kernel
def solve(lp: simplex.Simplex, state: State, rows: int, is_new: bool) -> bool:
    if is_new:
        simplex.start(lp, simplex.BIAS_COST)
    lp.rows = rows
    return simplex.separate(lp, state)


@kernel
def start(solver: pb.Solver, variables: int) -> None:
    pb.clear(solver)
    for v in range(variables):
        pb.add_variable(solver, v + 1, v & 1)


@kernel
def add(solver: pb.Solver, terms: Matrix[Int64Array], bound: int) -> None:
    pb.begin_constraint(solver, 0)
    for k in range(len(terms)):
        pb.add_literal(solver, terms[k, 0], terms[k, 1])
    pb.end_constraint(solver, bound)


@kernel
def ask(solver: pb.Solver, graph: Graph, assumed: int, conflicts: int, kept: int) -> int:
    graph.state.log = 0
    if assumed != NONE:
        pb.assign(solver, assumed, NONE)
    outcome = pb.solve(solver, graph, conflicts)
    pb.forget(solver, kept)
    return outcome
