"""State tables for the tests, and a reading of them that shares nothing with the product's."""

from itertools import product

from reading import read


def kiss2(rows):
    """The text of rows `(inputs, state, next, outputs)`. The machine starts in the first row's state."""
    return f".i {len(rows[0][0])}\n.o {len(rows[0][3])}\n" + "".join(" ".join(row) + "\n" for row in rows)


def machine_of(rows):
    return read("kiss2", kiss2(rows))


def random_rows(random, inputs, states, outputs, gaps=0.0):
    """Each state splits the inputs into cubes of its own. `gaps` is the share of rows and cells that are left open."""
    rows = []
    for state in range(states):
        cubes = ["-" * inputs]
        for column in random.sample(range(inputs), min(inputs, random.randint(1, 3))):
            cube = cubes.pop(random.randrange(len(cubes)))
            cubes += [cube[:column] + bit + cube[column + 1 :] for bit in "01"]
        for cube in cubes:
            following = "*" if random.random() < gaps else f"s{random.randrange(states)}"
            values = "".join("-" if random.random() < gaps else random.choice("01") for _ in range(outputs))
            if not rows or random.random() >= gaps:
                rows.append((cube, f"s{state}", following, values))
    return rows


def obeys(rows, step, initial):
    """Whether `step(held, inputs)`, which gives the outputs and what is held next, does all that the rows say."""
    pending = [(rows[0][1], initial)]
    for state, held in pending:
        for cube, _, following, wanted in (row for row in rows if row[1] == state):
            for inputs in product(*((0, 1) if sign == "-" else (int(sign),) for sign in cube)):
                outputs, after = step(held, inputs)
                if any(sign != "-" and int(sign) != value for sign, value in zip(wanted, outputs, strict=True)):
                    return False
                if following != "*" and (following, after) not in pending:
                    pending.append((following, after))
    return True


def circuit_obeys(rows, circuit):
    def step(held, inputs):
        outputs = circuit.simulate([*inputs, *held], 1, circuit.drivers)
        return outputs, circuit.simulate([*inputs, *held], 1, [register.next for register in circuit.registers])

    return obeys(rows, step, [register.initial for register in circuit.registers])
