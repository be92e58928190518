"""Seeded random Verilog modules, each with a vector `i` of INPUTS bits and a vector `o`.

They are legal, and mix widths, signs and directions of range in expressions and statements. A `Module` is
combinational, and a `ClockedModule` has registers and a last port `clock`.
"""

import random
from typing import NamedTuple

INPUTS = 7
BINARY = "+ - + - * & | ^ ~^ < <= > >= == != === !== && || << >> >>> <<<".split()  # noqa: SIM905
UNARY = "- - + ~ ! & | ^ ~^ ~& ~|".split()  # noqa: SIM905
PRAGMAS = ["// synopsys full_case", "/* synthesis parallel_case */", "// synopsys full_case parallel_case"]
ATTRIBUTES = ["(* full_case *)", "(* parallel_case *)", "(* parallel_case, full_case *)"]


class Vector(NamedTuple):
    name: str
    left: int
    right: int
    signed: bool = False
    words: tuple[int, int] | None = None  # the range of a memory's addresses
    is_packed: bool = False  # whether those are a first dimension of the vector itself

    @property
    def width(self):
        return abs(self.left - self.right) + 1

    @property
    def indices(self):
        return range(min(self.left, self.right), max(self.left, self.right) + 1)

    @property
    def addresses(self):
        return range(min(self.words), max(self.words) + 1)

    @property
    def each_word(self):
        return [self._replace(name=f"{self.name}[{k}]", words=None) for k in self.addresses] if self.words else [self]

    @property
    def declaration(self):
        words = f" [{self.words[0]}:{self.words[1]}]" if self.words else ""
        before, after = (words, "") if self.is_packed else ("", words)
        return f"{'signed ' * self.signed}{before}[{self.left}:{self.right}] {self.name}{after}"


class Module:
    more_ports = ""

    def __init__(self, seed, system_verilog):
        self.rng, self.name, self.system_verilog = random.Random(seed), f"m{seed}", system_verilog
        self.readable, self.functions = [Vector("i", INPUTS - 1, 0)], []
        self.lines, self.parts, self.names = [], [], 0
        for _ in range(self.rng.randint(1, 3)):
            self.slice_of_inputs()
        helpers = [self.wire, self.parameter, self.table, self.function, self.instance, self.generate]
        for _ in range(self.rng.randint(0, 2)):
            self.rng.choice(helpers)()
        shown = self.results()
        self.outputs = sum(vector.width for vector in shown)
        self.text = "\n".join(
            [
                *self.parts,
                f"module {self.name}(input [{INPUTS - 1}:0] i, output [{self.outputs - 1}:0] o{self.more_ports});",
                *self.lines,
                f"assign o = {{{', '.join(vector.name for vector in shown)}}};\nendmodule\n",
            ]
        )

    def results(self):
        return self.rng.choice([self.process, self.process, self.process, self.chain, self.wire])()

    def chance(self, probability):
        return self.rng.random() < probability

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def vector(self, stem, most=7, depth=None):
        def ends(width):
            low = self.rng.choice([0, 0, 0, 1, 3, -2] if depth is None else [0, 0, 1, 2])
            return (low, low + width - 1) if self.chance(0.3) else (low + width - 1, low)

        width, is_packed = self.rng.randint(1, most), bool(depth) and self.system_verilog and self.chance(0.2)
        bits = (width - 1, 0) if depth and self.chance(0.7) else ends(width)
        return Vector(self.fresh(stem), *bits, self.chance(0.4) and not is_packed, depth and ends(depth), is_packed)

    # Expressions

    def constant(self):
        width = self.rng.randint(1, 5)
        value = self.rng.randrange(1 << width)
        return self.rng.choice([f"{width}'d{value}", f"{width}'sh{value:x}", f"{width}'b{value:b}", f"{value}"])

    def field(self, most=3):
        low = self.rng.randrange(INPUTS)
        return f"i[{min(INPUTS - 1, low + self.rng.randrange(most))}:{low}]"

    def index(self):
        field, k = self.field(), self.rng.randint(1, 3)
        small = [v.name for v in self.readable if v.width <= 4 and not v.words] or [field]
        plain = [field, field, f"$signed({field})", self.rng.choice(small)]
        return self.rng.choice([*plain, f"{k} * {field}", f"{self.rng.choice(plain)} + {k}", f"~{field}"])

    def part(self, vector):
        """The whole of a vector, or a select from it that may reach past its ends."""
        name = vector.name
        if vector.words:
            index = self.field() if vector.is_packed else self.index()  # there Icarus ignores the sign of an index
            name += f"[{index if self.chance(0.7) else self.rng.choice(vector.addresses)}]"
        ends = sorted(self.rng.choices(vector.indices, k=2), reverse=vector.left >= vector.right)
        size = f"{self.rng.choice('+-')}: {self.rng.randint(1, min(4, vector.width))}"
        if vector.signed and abs(ends[0] - ends[1]) == vector.width - 1:  # Icarus 11 would keep the sign
            return name
        selects = [f"[{ends[0]}]", f"[{ends[0]}:{ends[1]}]", f"[{self.index()}]", f"[{self.index()} {size}]"]
        return name + (self.rng.choice(selects) if not vector.is_packed and self.chance(0.5) else "")

    def expression(self, depth=2):
        if not depth or self.chance(0.15):
            return self.constant() if self.chance(0.2) else self.part(self.rng.choice(self.readable))
        a, b, c = (self.expression(depth - 1) for _ in range(3))
        sized = self.part(self.rng.choice(self.readable))
        forms = [f"({a} {self.rng.choice(BINARY)} {b})"] * 10 + [
            f"({self.rng.choice(UNARY)}{a})",
            f"({self.rng.choice(UNARY)}{a})",
            f"({a} ? {b} : {c})",
            f"$signed({a})",
            f"$unsigned({a})",
            f"{{{sized}, {self.field()}}}",
            f"{{2{{{sized}}}}}",
            f"({sized} {self.rng.choice('/%')} {self.rng.choice([self.field(), f'$signed({self.field()})'])})",
            f"({sized} ** {self.field(2)})",
            *(f"{function}({a}, {b})" for function in self.functions * 3),
        ]
        return self.rng.choice(forms + [f"{self.rng.randint(1, 8)}'({a})"] * self.system_verilog)

    # Statements

    def assignment(self, targets, sign):
        target = self.part(self.rng.choice(targets))
        if len(targets) > 1 and self.chance(0.1):
            target = f"{{{self.part(targets[0])}, {self.part(targets[1])}}}"
        elif self.system_verilog and sign == "=" and self.chance(0.1):
            target, sign = self.rng.choice([v.name for v in targets if not v.words]), self.rng.choice("+-&|^") + "="
            if sign in ("+=", "-="):  # Icarus overlooks an x in the bits that the target has no room for
                return f"{target} {sign} {self.field()};"
        return f"{target} {sign} {self.expression(self.rng.randint(0, 2))};"

    def statement(self, targets, sign, depth):
        def inner():
            return self.statement(targets, sign, depth - 1)

        kind = self.rng.choice(["assign", "assign", "if", "case", "case", "for", "block"]) if depth else "assign"
        if kind == "if":
            return f"if ({self.expression(1)}) begin {inner()} end" + (f"\nelse {inner()}" if self.chance(0.6) else "")
        if kind == "case":
            return self.case(inner)
        if kind == "for":
            counter = self.fresh("k")
            self.counters.append(counter)
            self.readable.append(Vector(counter, 31, 0, True))
            target = self.rng.choice([vector for vector in targets if not vector.words])
            body = f"{target.name}[{counter}] {sign} {self.expression(1)};" if self.chance(0.5) else inner()
            self.readable.pop()
            first, last = target.indices[0], target.indices[:3][-1]
            return f"for ({counter} = {first}; {counter} <= {last}; {counter} = {counter} + 1)\n{body}"
        return f"begin\n{inner()}\n{inner()}\nend" if kind == "block" else self.assignment(targets, sign)

    def case(self, inner):
        keyword, width = self.rng.choice(["case", "casez", "casex"]), self.rng.randint(1, 3)
        digits = {"case": "01", "casez": "01?", "casex": "01x?"}[keyword]

        def label():
            pattern = f"{width}'b{''.join(self.rng.choices(digits, k=width))}"
            return self.rng.choice([pattern, pattern, pattern, self.constant(), self.field(width)])

        # An x in the subject of casex matches everything, which is no Boolean function of it.
        subjects = [self.field(), f"$signed({self.field()})", "1'b1"] + [self.expression(1)] * (keyword != "casex")
        items = [f"{', '.join(label() for _ in range(self.rng.randint(1, 2)))}: {inner()}" for _ in range(3)]
        items = items[: self.rng.randint(1, 3)]
        if self.chance(0.4):
            items.insert(self.rng.choice([0, len(items), len(items)]), f"default: {inner()}")
        before = self.rng.choice(["", "", *ATTRIBUTES[:2]] + ["unique", "priority", "unique0"] * self.system_verilog)
        after = self.rng.choice(["", "", "", *PRAGMAS])
        return "\n".join([f"{before} {keyword} ({self.rng.choice(subjects)}) {after}", *items, "endcase"])

    def body(self, targets, sign="="):
        """Statements that give every target a value, and then change parts of them."""
        self.counters, lines = [], []
        for vector in targets:
            places = [f"[{k}]" for k in vector.addresses] if vector.words else [""]
            if not vector.words and self.chance(0.1):  # Yosys writes at a variable index in another way after this
                places = [f"[{k}]" for k in vector.indices]
            lines += [f"{vector.name}{place} {sign} {self.field(7)} ^ {self.constant()};" for place in places]
        # A nonblocking assignment is not seen until the process ends.
        outer, self.readable = self.readable, self.readable + (targets if sign == "=" else [])
        lines += [self.statement(targets, sign, 2) for _ in range(self.rng.randint(1, 2))]
        self.readable = outer
        return "".join(f"integer {counter}; " for counter in self.counters), "\n".join(lines)

    # Items of a module. Each returns or adds the vectors that it gives a value.

    def always(self):
        return self.rng.choice(["always @*", "always @(*)"] + ["always_comb"] * self.system_verilog)

    def process(self):
        targets = [self.vector("r") for _ in range(self.rng.randint(1, 2))]
        if self.chance(0.2):
            targets.append(self.vector("a", 4, self.rng.randint(2, 4)))
        sign = "<=" if self.chance(0.15) else "="
        counters, statements = self.body(targets, sign)
        self.lines += [*(f"reg {vector.declaration};" for vector in targets), counters]
        self.lines.append(f"{self.always() if sign == '=' else 'always @*'} begin\n{statements}\nend")
        return [word for vector in targets for word in vector.each_word]

    def chain(self):
        """Conditions that cover every row, with no default and no last else."""
        target, after = self.vector("r"), self.vector("r")
        a, b = self.field(), self.field()
        conditions = self.rng.choice(
            [[f"{a} < {b}", f"{a} > {b}", f"{a} == {b}"], [a, f"!{a}"], [f"i[2:1] == {k}" for k in range(4)]]
        )
        self.rng.shuffle(conditions)
        branches = [f"if ({condition}) {target.name} = {self.expression(1)};" for condition in conditions]
        statements = self.rng.choice(["\nelse ", "\n"]).join(branches)
        statements += self.rng.choice(["", "", f"\n{target.name} = -{target.name};"])
        self.lines.append(f"reg {target.declaration}; reg {after.declaration};")
        self.lines.append(f"{self.always()} begin\n{statements}\n{after.name} = {target.name} + {a};\nend")
        return [target, after]

    def declare(self, kind, vector, value):
        self.lines.append(f"{kind} {vector.declaration} = {value};")
        self.readable.append(vector)
        return [vector]

    def slice_of_inputs(self):
        self.declare("wire", self.vector("v", 5), f"i >> {self.rng.randrange(INPUTS - 2)}")

    def wire(self):
        return self.declare("wire", self.vector("w", 9), self.expression(3))

    def parameter(self):
        value = f"{self.constant()} {self.rng.choice(BINARY)} {self.rng.choice(['', '-'])}{self.constant()}"
        self.declare("localparam", self.vector("P"), value)

    def table(self):
        table = self.vector("t", 4, self.rng.randint(2, 6))
        if self.chance(0.5):
            words = " ".join(f"{table.name}[{k}] = {self.constant()};" for k in table.addresses)
            self.lines.append(f"reg {table.declaration}; initial begin {words} end")
        else:
            words = ", ".join(f"{table.name}[{k}] = {self.expression(0)}" for k in table.addresses)
            self.lines.append(f"wire {table.declaration}; assign {words};")
        self.readable += [table, table]

    def function(self):
        result, p, q = self.vector("f"), self.vector("p"), self.vector("p")
        outer, self.readable = self.readable, [p, q]
        counters, statements = self.body([result])
        self.readable = outer
        header = f"function {result.declaration}(input {p.declaration}, input {q.declaration});"
        self.lines.append(f"{header} reg [{INPUTS - 1}:0] i; {counters}begin i = {{{p.name}, {q.name}}};")
        self.lines.append(f"{statements}\nend endfunction")
        self.functions.append(result.name)

    def instance(self):
        """Ports of other widths and signs than what they are connected to."""
        name, p, result, net = self.fresh(f"{self.name}_part"), self.vector("p"), self.vector("q"), self.vector("w")
        self.parts.append(
            f"module {name} #(parameter K = 1) (input {p.declaration}, output {result.declaration});\n"
            f"assign {result.name} = {p.name} {self.rng.choice(BINARY)} K;\nendmodule"
        )
        given = self.rng.choice([vector.name for vector in self.readable if not vector.words])
        self.lines.append(f"wire {net.declaration}; {name} #({self.constant()}) u{name}({given}, {net.name});")
        self.readable += [net, net]

    def generate(self):
        net, counter = self.vector("w"), self.fresh("g")
        loop = f"for ({counter} = 0; {counter} < {net.width}; {counter} = {counter} + 1)"
        bit = f"{net.name}[{counter} + {net.indices[0]}] = {self.expression(1)} >> {counter}"
        self.lines.append(f"wire {net.declaration}; genvar {counter};")
        self.lines.append(f"generate {loop} begin : each_{counter} assign {bit}; end endgenerate")
        self.readable += [net, net]


class ClockedModule(Module):
    """It steps on the rising edge of `clock`, or on the falling edge of that inverted. `stored` names its variables."""

    more_ports = ", input clock"

    def results(self):
        groups = [[self.vector("r") for _ in range(self.rng.randint(1, 2))] for _ in range(self.rng.randint(1, 3))]
        memories = [self.vector("a", 4, self.rng.randint(2, 5))._replace(is_packed=False) for _ in groups[1:]]
        words = [word for vector in [v for group in groups for v in group] + memories for word in vector.each_word]
        self.stored, self.counters = [word.name for word in words], []
        self.lines.append("wire inverted = ~clock; reg late = 0; always @(posedge clock) late <= &i[6:4];")
        self.lines += [f"reg {vector.declaration};" for group in [*groups, memories] for vector in group]
        self.unset = [word.name for word in words if self.chance(0.2)]
        self.lines += [f"initial {name} = {self.constant()};" for name in self.stored if name not in self.unset]
        # What a blocking assignment changes is read only in its own block, since any other would race with it.
        signs = [self.rng.choice(["<=", "<=", "="]) for _ in groups]
        self.readable += [v for group, sign in zip(groups, signs, strict=True) if sign == "<=" for v in group]
        self.readable += memories * 2
        blocks = [self.block(group, sign) for group, sign in zip(groups, signs, strict=True)]
        blocks += map(self.write_ports, memories)
        self.lines += ["".join(f"integer {counter}; " for counter in self.counters), *blocks]
        return words + self.wire()

    def edge(self):
        return self.rng.choice(["posedge clock", "posedge clock", "negedge inverted"])

    def block(self, targets, sign):
        outer, self.readable = self.readable, self.readable + targets
        statements = [self.statement(targets, sign, 2) for _ in range(self.rng.randint(1, 3))]
        text = "\n".join([*self.drivers(targets, sign), *statements])
        self.readable, events, resets = outer, [self.edge()], ""
        # A simulator would miss a reset that is still held when a stronger one ends, so two never overlap.
        conditions = self.rng.choice([[], [], ["&i[1:0]"], ["late"], ["i[2:0] == 1", "i[2:0] == 6"]])
        for condition in conditions:
            net, is_low = self.fresh("reset"), self.chance(0.5)
            self.lines.append(f"wire {net} = {'!' * is_low}({condition});")
            events.append(f"{'negedge' if is_low else 'posedge'} {net}")
            test = self.rng.choice([f"!{net}", f"~{net}", f"{net} == 0"] if is_low else [net, f"{net} == 1'b1"])
            parts = [v.name + f"[{self.rng.choice(v.indices)}]" * self.chance(0.2) for v in targets if self.chance(0.9)]
            resets += f"if ({test}) begin {' '.join(f'{p} {sign} {self.constant()};' for p in parts)} end\nelse "
        self.rng.shuffle(events)
        enable = f"if ({self.field()}) " * self.chance(0.3)
        return f"always @({' or '.join(events)})\n{resets}{enable}begin\n{text}\nend"

    def write_ports(self, memory):
        writes = [f"if ({self.field()}) {self.assignment([memory], '<=')}" for _ in range(self.rng.randint(1, 3))]
        return "\n".join([f"always @({self.edge()}) begin", *self.drivers([memory], "<="), *writes, "end"])

    def drivers(self, targets, sign):
        """A bit that has no initial value and is never assigned would be refused."""
        names = [word.name for vector in targets for word in vector.each_word if word.name in self.unset]
        return [f"if (&i[5:2]) {name} {sign} {self.constant()};" for name in names]
