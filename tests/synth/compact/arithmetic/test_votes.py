"""Several votes in one circuit, beside other arithmetic that reads them or shares their adders."""

from itertools import combinations
from random import Random

import circuits
import pytest

import tcircuit
from tcircuit.model.circuit import CircuitBuilder, Gate
from tcircuit.model.convert import as_circuit


def count(builder, literals):
    """The digits of how many are true, lowest first, by adding one at a time."""
    digits = []
    for done, carry in enumerate(literals, 1):
        digits += [0] * (done.bit_length() - len(digits))
        for k, digit in enumerate(digits):
            digits[k], carry = builder.gate(Gate.XOR, [digit, carry]), builder.all_of([digit, carry])
    return digits


def count_by_tree(builder, literals):
    words = [[literal] for literal in literals]
    while len(words) > 1:
        a, b, *words = words
        words.append(circuits.ripple(builder, a + [0] * (len(b) - len(a)), b + [0] * (len(a) - len(b))))
    return words[0]


def at_least(builder, digits, number):
    reached = 1
    for k, digit in enumerate(digits):
        reached = (builder.all_of if number >> k & 1 else builder.any_of)([reached, digit])
    return reached


def count_by_compressors(builder, literals):
    """Four at a time, so that no column of XORs has the carries of plain adders."""
    words = []
    for k in range(0, len(literals), 4):
        a, b, c, d = literals[k : k + 4]
        left, right = builder.gate(Gate.XOR, [a, b]), builder.gate(Gate.XOR, [c, d])
        odd, every = builder.gate(Gate.XOR, [left, right]), builder.all_of([a, b, c, d])
        pairs = builder.any_of([builder.all_of([x, y]) for x, y in combinations((a, b, c, d), 2)])
        words.append([odd, builder.all_of([pairs, every ^ 1]), every])
    while len(words) > 1:
        a, b, *words = words
        words.append(circuits.ripple(builder, a + [0] * (len(b) - len(a)), b + [0] * (len(a) - len(b))))
    return words[0]


def exactly(builder, digits, number):
    return builder.all_of([digit ^ 1 ^ number >> k & 1 for k, digit in enumerate(digits)])


def election(rng, inputs):
    builder = CircuitBuilder(f"x{k}" for k in range(inputs))
    x, outputs = list(builder.literals.values()), []
    for _ in range(rng.randint(1, 2)):
        voters = x[: rng.choice([inputs, rng.randint(9, inputs)])]
        voters = [literal ^ (rng.random() < 0.5) for literal in voters] if rng.random() < 0.1 else voters
        digits, needed = rng.choice([count, count_by_tree])(builder, voters), rng.randint(4, len(voters) - 1)
        outputs.append(vote := at_least(builder, digits, needed))
        for _ in range(rng.randint(1, 3)):
            a, b = (rng.sample(x + outputs, 6) for _ in range(2))
            match rng.randrange(8):
                case 0 | 1:
                    needed = max(needed - 1, 0)
                    outputs.append(vote := builder.any_of([vote, exactly(builder, digits, needed)]))
                case 2:
                    outputs.append(at_least(builder, digits, rng.randint(2, len(voters))) ^ rng.randint(0, 1))
                case 3:
                    outputs.append(builder.gate(rng.choice([Gate.XOR, Gate.AND]), [vote, rng.choice(x + outputs)]))
                case 4:
                    outputs += rng.sample(digits, rng.randint(1, len(digits)))
                case 5:
                    outputs += circuits.ripple(builder, [vote, *a], [*digits, *b][:7])
                case 6:
                    outputs.append(circuits.ripple(builder, a, [literal ^ 1 for literal in b])[-1])
                case _:
                    differs = [builder.gate(Gate.XOR, pair) for pair in zip(digits, a, strict=False)]
                    outputs.append(builder.gate(Gate.NOR, differs))
    return circuits.word(builder, outputs)


@pytest.mark.parametrize("counter", [count, count_by_tree])
def test_votes_that_read_one_another_are_a_unit_each(counter):
    builder = CircuitBuilder(f"x{k}" for k in range(41))
    digits = counter(builder, list(builder.literals.values()))
    votes = [at_least(builder, digits, 21)]
    for number in (20, 19):
        votes.append(builder.any_of([votes[-1], exactly(builder, digits, number)]))
    network = tcircuit.compile(circuits.word(builder, votes), effort="fast")
    assert network.size.units == 3
    for ones in range(42):
        values = network(**{f"x{k}": int(k < ones) for k in range(41)})
        assert list(values.values()) == [ones >= 21, ones >= 20, ones >= 19]


def test_every_vote_of_one_count_is_a_unit():
    builder = CircuitBuilder(f"x{k}" for k in range(24))
    digits = count(builder, list(builder.literals.values()))
    circuit = circuits.word(builder, [at_least(builder, digits, number) for number in range(2, 24)])
    assert tcircuit.compile(circuit, effort="fast").size[:2] == (22, 1)


@pytest.mark.parametrize("seed", range(8))
def test_random_votes_beside_other_arithmetic(seed):
    circuit = election(Random(seed), 17)
    assert as_circuit(tcircuit.compile(circuit, effort="fast")).tables() == circuit.tables()


def scrambled(builder, rng):
    return [
        literal ^ rng.randrange(2) for literal in rng.sample(list(builder.literals.values()), len(builder.literals))
    ]


@pytest.mark.parametrize(
    ("counter", "voters", "needed"),
    [(count, 45, 23), (count_by_tree, 101, 51), (count_by_tree, 101, 88), (count_by_compressors, 40, 20)],
)
def test_a_vote_in_any_polarity_is_one_unit(counter, voters, needed):
    builder = CircuitBuilder(f"x{k}" for k in range(voters))
    vote = at_least(builder, counter(builder, scrambled(builder, Random(0))), needed)
    assert tcircuit.compile(circuits.word(builder, [vote ^ 1]), effort="fast").size[:3] == (1, 1, voters)


@pytest.mark.parametrize("kind", [Gate.AND, Gate.XOR])
def test_a_vote_of_inner_signals_that_feeds_other_logic_is_one_unit(kind):
    builder = CircuitBuilder(f"x{k}" for k in range(64))
    first, second, *literals = scrambled(builder, Random(1))
    voters = [builder.gate(kind, pair) for pair in zip(literals[::2], literals[1::2], strict=True)]
    vote = at_least(builder, count_by_tree(builder, voters), 14)
    circuit = circuits.word(builder, [builder.all_of([vote, first]), builder.any_of([vote, second])])
    assert tcircuit.compile(circuit, effort="fast").size.units <= len(voters) + 3


def test_a_symmetric_function_in_any_polarity_takes_two_levels():
    builder = CircuitBuilder(f"x{k}" for k in range(30))
    circuit = circuits.word(builder, [exactly(builder, count_by_tree(builder, scrambled(builder, Random(2))), 14)])
    assert tcircuit.compile(circuit, shape="two-level", effort="fast").size.units <= 3


def by_diagram(builder, literals):
    """Entry k says that more than k are true."""
    row = [0] * len(literals)
    for x in literals:
        choices = zip([1, *row], row, strict=False)
        row = [builder.any_of([builder.all_of([x, high]), builder.all_of([x ^ 1, low])]) for high, low in choices]
    return row


def by_sorting(builder, literals):
    """Likewise, by a bitonic network on a power of two of them."""
    row = list(literals)
    for stage in range(1, len(row).bit_length()):
        for partner in [(1 << stage) - 1, *(1 << k for k in reversed(range(stage - 1)))]:
            row = [
                (builder.any_of if k < k ^ partner else builder.all_of)([x, row[k ^ partner]])
                for k, x in enumerate(row)
            ]
    return row


@pytest.mark.parametrize(
    ("counter", "voters", "needed"),
    [(by_diagram, 31, [16]), (by_sorting, 32, [16]), (by_sorting, 64, [58]), (by_sorting, 32, range(1, 33))],
)
def test_a_vote_without_adders_is_one_unit(counter, voters, needed):
    builder = CircuitBuilder(f"x{k}" for k in range(voters))
    row = counter(builder, scrambled(builder, Random(0)))
    network = tcircuit.compile(circuits.word(builder, [row[k - 1] for k in needed]), effort="fast")
    assert network.size[:3] == (len(needed), 1, len(needed) * voters)


def test_what_differs_from_a_vote_on_one_row_is_not_taken_for_it():
    builder = CircuitBuilder(f"x{k}" for k in range(32))
    x = list(builder.literals.values())
    exception = builder.all_of([literal ^ (k < 16) for k, literal in enumerate(x)])
    circuit = circuits.word(builder, [builder.all_of([by_sorting(builder, x)[15], exception ^ 1])])
    network = tcircuit.compile(circuit, effort="fast")
    rows = [{f"x{k}": int(first <= k < first + 16) for k in range(32)} for first in (15, 16)]
    assert [list(network(**row).values()) for row in rows] == [[1], [0]]


def test_a_gate_with_too_many_cases_beside_a_vote_is_left_alone():
    builder = CircuitBuilder(f"x{k}" for k in range(32))
    x = list(builder.literals.values())
    vote, weighted = by_sorting(builder, x)[15], builder.threshold(x[:22], range(1, 23), 120)
    circuit = circuits.word(builder, [vote, builder.all_of([weighted, builder.any_of(x[22:])])])
    network = tcircuit.compile(circuit, effort="fast")
    rows = [{f"x{k}": int(k in ones) for k in range(32)} for ones in (range(16), range(15, 23))]
    assert [list(network(**row).values()) for row in rows] == [[1, 0], [0, 1]]
