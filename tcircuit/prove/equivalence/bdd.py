"""Equality by binary decision diagrams (Bryant, 1986), for the parities and counts that defeat a SAT solver."""

from functools import reduce

from tcircuit.errors import UndecidedError
from tcircuit.model.circuit import FALSE, TRUE, remapped
from tcircuit.model.sums import threshold_diagram
from tcircuit.prove.checker.forms import Form, Forms
from tcircuit.prove.equivalence.cones import cone

STEPS_PER_OPERATION = 3  # of a budget
_BOTTOM = 1 << 60  # the level of the constants
_MOST_ENTRIES = 1_000_000  # in the table of nodes, and in the cache of results. One takes about 200 bytes
_OPERATIONS_PER_TEST = 2  # what an entry of a threshold gate's own diagram costs, in time and in memory


class _TooLargeError(UndecidedError):
    pass


class Diagrams:
    """A function is `2 * node + inverted`, as a literal is. The low branch of a node is never inverted.

    The work is counted in `operations`, which may not pass `most`.
    """

    def __init__(self, forms: Forms, most: float) -> None:
        self._forms, self._most = forms, most
        self._nodes = [(_BOTTOM, FALSE, FALSE)]  # level, high, low
        self._unique: dict[tuple[int, int, int], int] = {}
        self._computed: dict[tuple[int, int, int], int] = {}
        self._variables: list[int] = []  # by level, the circuit's node
        self._difference = FALSE
        self.operations = 0.0

    def are_equal(self, first: int, second: int) -> bool | None:
        """None if that takes too many operations or nodes. After False, `example` gives the row."""
        functions = {0: FALSE}
        try:
            # Inputs are ordered as a depth-first walk meets them, which keeps related ones together. The newest goes
            # on top, where joining it to what has been built is one step.
            nodes = cone(self._forms, [first >> 1, second >> 1], [0])
            self._charge(len(nodes) // 2)
            for node in nodes:
                self._define(node, functions)
            a, b = remapped((first, second), functions)
            self._difference = self._ite(a, b ^ 1, b)
        except _TooLargeError:
            return None
        return self._difference == FALSE

    def example(self, nodes: range) -> list[int | None]:
        """The value of each node on a row where the two differ, or None for one that plays no part."""
        values = self._solution(self._difference)
        return [values.get(node) for node in nodes]

    def _solution(self, function: int) -> dict[int, int]:
        """By node, values that make a function true."""
        values = {}
        while function != TRUE:
            level, high, low = self._nodes[function >> 1]
            value = values[self._variables[-level]] = int(low ^ function & 1 == FALSE)
            function = (high if value else low) ^ function & 1
        return values

    def _define(self, node: int, functions: dict[int, int]) -> None:
        if node in self._forms:
            form, negated = self._forms[node]
            functions[node] = self._build(form, remapped(form.fanins, functions)) ^ negated
        else:
            functions[node] = self._variable(node)

    def _variable(self, node: int) -> int:
        self._variables.append(node)
        return self._node(1 - len(self._variables), TRUE, FALSE)

    def _level(self, function: int) -> int:
        return self._nodes[function >> 1][0]

    def _charge(self, operations: float) -> None:
        self.operations += operations
        if self.operations > self._most:
            raise _TooLargeError

    def _build(self, form: Form, fanins: list[int]) -> int:
        self._charge(len(fanins) // 2)
        if not form.weights:
            return reduce(lambda a, b: self._ite(b, a ^ 1, a), sorted(fanins, key=self._level, reverse=True))
        terms = sorted(zip(fanins, form.weights, strict=True), key=lambda term: self._level(term[0]))
        most = min(self._most - self.operations, _MOST_ENTRIES) // _OPERATIONS_PER_TEST
        nodes = threshold_diagram([weight for _, weight in terms], form.threshold, most)
        self._charge(_OPERATIONS_PER_TEST * (most if nodes is None else len(nodes)))
        if nodes is None:
            raise _TooLargeError
        functions = [FALSE, TRUE]
        for k, high, low in nodes:
            functions.append(self._ite(terms[k][0], functions[high], functions[low]))
        return functions[-1]

    def _node(self, level: int, high: int, low: int) -> int:
        if high == low:
            return low
        key = level, high ^ low & 1, low & ~1
        if key not in self._unique:
            if len(self._nodes) >= _MOST_ENTRIES:
                raise _TooLargeError
            self._unique[key] = 2 * len(self._nodes)
            self._nodes.append(key)
        return self._unique[key] ^ low & 1

    def _ite(self, test: int, high: int, low: int) -> int:
        """If-then-else. A task with a level joins the two results above it; one without is still to be split."""
        nodes, computed = self._nodes, self._computed
        results: list[int] = []
        tasks: list[tuple[tuple[int, int, int], int | None]] = [((test, high, low), None)]
        while tasks:
            key, level = tasks.pop()
            f, g, h = key
            if level is not None:
                if len(computed) >= _MOST_ENTRIES:
                    computed.clear()
                low = results.pop()
                results[-1] = computed[key] = self._node(level, results[-1], low)
            elif f <= TRUE or g == h:
                results.append(g if f else h)
            elif g <= TRUE and h <= TRUE:
                results.append(f ^ h)
            elif key in computed:
                results.append(computed[key])
            else:
                self.operations += 1  # `_charge`, without the call
                if self.operations > self._most:
                    raise _TooLargeError
                (fl, f1, f0), (gl, g1, g0), (hl, h1, h0) = nodes[f >> 1], nodes[g >> 1], nodes[h >> 1]
                level = min(fl, gl, hl)
                f1, f0 = (f1 ^ f & 1, f0 ^ f & 1) if fl == level else (f, f)
                g1, g0 = (g1 ^ g & 1, g0 ^ g & 1) if gl == level else (g, g)
                h1, h0 = (h1 ^ h & 1, h0 ^ h & 1) if hl == level else (h, h)
                tasks += (key, level), ((f0, g0, h0), None), ((f1, g1, h1), None)
        return results[0]
