"""The pseudo-Boolean solver against CaDiCaL. A constraint is a dict of coefficients by literal, and a bound."""

from collections import Counter
from functools import cache
from itertools import combinations, count
from random import Random

import numpy as np
import pytest
from kernels.solvers import add, ask, start
from pysat.solvers import Cadical195

from tcircuit.synth.compact.core import pseudo_boolean as pb
from tcircuit.synth.compact.core.graph import NONE, WORDS, Edge, Graph, Node, State


def loaded(variables, constraints):
    start(solver := pb.Solver.new(), variables)
    for terms, bound in constraints:
        add(solver, np.array(list(terms.items())), bound)
    return solver


def logging(size=1 << 22):
    return Graph(State.new(), Node.zeros(1), Edge.zeros(1), np.zeros((0, WORDS), np.int64), np.empty(size, np.int64))


def by_cadical(variables, constraints):
    """Each constraint is encoded as its decision diagram."""
    fresh = count(variables + 1)
    with Cadical195() as cadical:

        @cache
        def reaches(terms, bound):
            node = next(fresh)
            if bound > sum(coefficient for _, coefficient in terms):
                cadical.add_clause([-node])
            elif bound > 0:
                literal, coefficient = terms[0]
                cadical.add_clause([-node, reaches(terms[1:], bound - coefficient)])
                cadical.add_clause([-node, (literal // 2 + 1) * (-1) ** literal, reaches(terms[1:], bound)])
            return node

        for terms, bound in constraints:
            cadical.add_clause([reaches(tuple(terms.items()), bound)])
        return cadical.solve()


def random_constraint(rng, variables, widest, heaviest):
    terms = {2 * v + rng.randrange(2): rng.randint(1, heaviest) for v in rng.sample(range(variables), widest)}
    return terms, max(1, int(sum(terms.values()) * rng.uniform(0.15, 0.45)))


def pigeons(holes):
    """One pigeon too many, which takes exponentially many conflicts to refute."""
    places = [[2 * (pigeon * holes + hole) for hole in range(holes)] for pigeon in range(holes + 1)]
    apart = [({a + 1: 1, b + 1: 1}, 1) for hole in zip(*places, strict=True) for a, b in combinations(hole, 2)]
    return holes * (holes + 1), [(dict.fromkeys(row, 1), 1) for row in places] + apart


@pytest.mark.parametrize(
    ("variables", "size", "widest", "heaviest"),
    [(50, 205, 3, 1), (20, 260, 8, 1), (20, 65, 7, 9), (14, 38, 7, 1 << 20)],
)
def test_a_series_of_questions_gets_the_answers_of_cadical(variables, size, widest, heaviest):
    rng, graph, answers = Random(variables), logging(), Counter()
    for _ in range(10):
        window = [random_constraint(rng, variables, widest, heaviest) for _ in range(size)]
        solver = loaded(variables, window)
        for _ in range(3):
            terms, bound = random_constraint(rng, variables, widest, heaviest)
            assumed = rng.choice([NONE, rng.randrange(2 * variables)])
            add(solver, np.array(list(terms.items())), bound)
            constraints = [*window, (terms, bound), *[({assumed: 1}, 1)] * (assumed != NONE)]
            outcome = ask(solver, graph, assumed, 10_000, size)
            assert outcome == (pb.SATISFIED if by_cadical(variables, constraints) else pb.REFUTED)
            if outcome == pb.SATISFIED:
                model = solver["variables"]["phase"]
                assert all(sum(c for k, c in t.items() if model[k >> 1] != k & 1) >= b for t, b in constraints)
            answers[outcome] += 1
    assert min(answers[pb.SATISFIED], answers[pb.REFUTED]) >= 3, answers


def test_running_out_of_conflicts_or_of_log_leaves_the_solver_fit_for_use():
    variables, constraints = pigeons(6)
    solver = loaded(variables, constraints)
    assert ask(solver, logging(), NONE, 10, len(constraints)) == pb.UNDECIDED
    assert ask(solver, logging(4 * pb.VARIABLES + 500), NONE, 10_000, len(constraints)) == pb.UNDECIDED
    assert ask(solver, logging(), NONE, 10_000, len(constraints)) == pb.REFUTED


@pytest.mark.parametrize("width", [1, 16], ids=["constraints", "terms"])
def test_with_no_room_left_to_learn_it_is_undecided(width):
    variables, constraints = pigeons(6)
    solver, filler = loaded(variables + width, constraints), np.array([(2 * (variables + k), 1) for k in range(width)])
    while solver["constraint_count"] < pb.CONSTRAINTS - 20 and solver["term_count"] < pb.TERMS - 200:
        add(solver, filler, 1)
    assert ask(solver, logging(), NONE, 10_000, len(constraints)) == pb.UNDECIDED
