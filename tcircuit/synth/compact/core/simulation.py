"""Simulation, on 64 patterns to a word. Patterns only suggest and rule out edits; none is made without proof."""

import numpy as np

from tcircuit.solvers.arrays import Int64Array, UInt8Array
from tcircuit.solvers.jit import inner, kernel
from tcircuit.synth.compact.core.edits import propose_edges
from tcircuit.synth.compact.core.graph import WORDS, Graph, State, random_word

EXHAUSTIVE_INPUTS = (64 * WORDS).bit_length() - 1
SAMPLE = 0x0101010101010101  # the patterns of each word that are also used as bytes
# By word, in turn: a pattern differs from its background at one input in 2^k, and has about so many runs.
_SPARSENESS, _RUNS = np.array([1, 3, 6, 1, 2, 30, 4]), np.array([0, 1, 2, 0, 4, 8, 1, 24, 2])


def every_row(inputs: int, random: np.random.Generator) -> Int64Array:
    """Each input's patterns, for a netlist with few inputs. They are shuffled, so that any few are a fair sample."""
    bits = (random.permutation(64 * WORDS) >> np.arange(inputs)[:, None] & 1).astype(np.uint8)
    return np.packbits(bits, axis=1).view(np.int64)


@kernel
def draw_patterns(graph: Graph) -> None:
    """Runs of neighbouring inputs are uniform, nearly all 0 or nearly all 1.

    Uniform rows alone would almost never excite a long carry, a wide AND or a word with many leading zeros.
    """
    state = graph.state
    for w in range(WORDS):
        sparseness, runs, rarity = _SPARSENESS[w % len(_SPARSENESS)], _RUNS[w % len(_RUNS)], 1
        while runs << rarity < state.inputs and runs:
            rarity += 1
        background, uniform = random_word(state), _sparse_word(state, 2)
        for signal in range(1, state.inputs + 1):
            breaks = _sparse_word(state, rarity) if runs else 0
            background ^= breaks & random_word(state)
            uniform ^= breaks & (uniform ^ _sparse_word(state, 2))
            noise = _sparse_word(state, sparseness) | uniform & random_word(state)
            graph.patterns[signal, w] = background ^ noise


@inner
def _sparse_word(state: State, rarity: int) -> int:
    word = -1
    while rarity and word:
        word, rarity = word & random_word(state), rarity - 1
    return word


@inner
def evaluate(graph: Graph) -> int:
    """Add up the proposed gate on every pattern, in `state.digits`. Returns the top digit, which is the gate's value.

    With negative weights moved to inverted fanins, the sum starts at 2^top - threshold, and stays below 2^(top + 1).
    """
    state, gate = graph.state, graph.state.gate
    rise, total, top = gate.threshold, 0, 0
    for k in range(gate.count):
        rise, total = rise - min(gate.weights[k], 0), total + abs(gate.weights[k])
    while 1 << top < max(rise, total + 1 - rise):
        top += 1
    for d in range(top + 1):
        for w in range(WORDS):
            state.digits[d, w] = -((1 << top) - rise >> d & 1)
    for k in range(gate.count):
        _add(state, graph.patterns[gate.fanins[k]], gate.weights[k], top)
    state.work += (4 + 4 * top) * (gate.count + 1)
    return top


@inner
def _add(state: State, values: Int64Array, weight: int, top: int) -> None:
    flip, size, low, addend, carry = weight >> 63, abs(weight), 0, state.addend, state.carry
    while low < top and not size >> low & 1:
        low += 1
    for w in range(WORDS):
        addend[w], carry[w] = values[w] ^ flip, 0
    for d in range(low, top + 1):
        digit, mask = state.digits[d], -(size >> d & 1)
        for w in range(WORDS):
            bit = addend[w] & mask
            digit[w], carry[w] = digit[w] ^ bit ^ carry[w], digit[w] & bit | (digit[w] ^ bit) & carry[w]


@inner
def _evaluate_gate(graph: Graph, signal: int) -> int:
    node = graph.signals[signal]
    propose_edges(graph, node.start, node.count, node.threshold)
    return evaluate(graph)


@inner
def simulate_gate(graph: Graph, signal: int) -> None:
    """Like `looks_tight`, it leaves the signal's own gate as the proposed one."""
    found, values = graph.state.digits[_evaluate_gate(graph, signal)], graph.patterns[signal]
    for w in range(WORDS):
        values[w] = found[w]


@inner
def looks_tight(graph: Graph, signal: int) -> bool:
    """Whether the sum is always 100..0 or 011..1, as `evaluate` holds it."""
    top, digits, alike = _evaluate_gate(graph, signal), graph.state.digits, 0
    for d in range(top):
        for w in range(WORDS):
            alike |= ~(digits[d, w] ^ digits[top, w])
    return alike == 0


@inner
def sample(values: Int64Array, flip: int, words: int, into: UInt8Array) -> None:
    """Eight patterns from each of the first words, as bytes."""
    lanes = into.view(np.int64)
    for w in range(words):
        lanes[w] = (values[w] ^ flip) & SAMPLE


@inner
def count_ones(word: int) -> int:
    """LLVM knows this for one instruction."""
    word -= word >> 1 & 0x5555555555555555
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333)
    return (word + (word >> 4) & 0x0F0F0F0F0F0F0F0F) * SAMPLE >> 56


@kernel
def simulate(graph: Graph) -> None:
    """Simulate every gate, while their numbers are still a topological order."""
    for signal in range(graph.state.inputs + 1, graph.state.signals):
        simulate_gate(graph, signal)
