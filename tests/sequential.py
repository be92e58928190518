"""Random designs with state, and a plain way to run them that shares no code with the package."""

import random

from tcircuit import Network


def random_network(seed, inputs=2, registers=4, units=6, loops=True):
    """Registers may be constant, repeated, unread, in a ring or in a chain. Without `loops` they only delay."""
    rng = random.Random(seed)
    names, gates, state = [f"x{k}" for k in range(inputs)], [], []
    unplaced = [f"q{k}" for k in range(registers)]
    if loops:
        names += unplaced
    for k in range(units):
        sources = rng.sample(names, min(len(names), rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 3])))
        weights = {source: rng.choice([-2, -1, -1, 1, 1, 2]) for source in sources}
        least, most = (sum(w for w in weights.values() if sign * w > 0) for sign in (-1, 1))
        gates.append((f"u{k}", weights, rng.randint(least + 1, max(most, 1))))
        names.append(f"u{k}")
        while not loops and unplaced and rng.random() < 0.4:
            state.append((unplaced.pop(), rng.choice(names[-3:]), rng.randint(0, 1)))
            names.append(state[-1][0])
    if loops:
        state = [(name, rng.choice(names[-units:] * 2 + names), rng.randint(0, 1)) for name in unplaced]
    outputs = [("y0", names[-1]), ("y1", rng.choice(names)), ("y2", rng.choice(names))]
    return Network(tuple(f"x{k}" for k in range(inputs)), gates, outputs, registers=state)


def random_steps(network, count=40, seed=0):
    rng = random.Random(seed)
    return [[rng.randint(0, 1) for _ in network.inputs] for _ in range(count)]


def run(network, steps):
    period, latency = network.timing or (1, 0)
    state, seen = {name: initial for name, _, initial in network.registers}, []
    for tick in range((len(steps) - 1) * period + latency + 1):
        values = dict(zip(network.inputs, steps[min(tick // period, len(steps) - 1)], strict=True)) | state
        for name, weights, threshold in network.units:
            values[name] = int(sum(weight * values[source] for source, weight in weights.items()) >= threshold)
        seen.append([values[source] for _, source in network.outputs])
        state = {name: values[source] for name, source, _ in network.registers}
    return seen[latency::period]
