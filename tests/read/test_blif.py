import pytest
from reading import assert_refused, columns, read

from tcircuit.model.circuit import Gate

HEAD = ".model m\n.inputs a b\n.outputs y\n"
GATE = ".model g\n.inputs p q\n.outputs r\n.names p q r\n10 1\n.end\n"


@pytest.mark.parametrize(
    ("body", "column", "kinds"),
    [
        (".names a b y\n11 1", "0001", [Gate.AND]),
        (".names a b y\n11 0", "1110", [Gate.NAND]),
        (".names a b y\n1- 1\n-1 1", "0111", [Gate.OR]),
        (".names a b y\n1- 0\n-1 0", "1000", [Gate.NOR]),
        (".names a y\n0 1", "1100", [Gate.NOT]),
        (".names a y\n1 0", "1100", [Gate.NOT]),
        (".names a y\n0 0", "0011", []),
        (".names y", "0000", []),
        (".names y\n1", "1111", []),
        (".names y\n 0", "0000", []),
        (".names a b y", "0000", []),
        (".names a b y\n-- 1\n11 1", "1111", []),
        (".names a b y\n-- 0", "0000", []),
        (".names a a y\n10 1", "0000", [Gate.AND]),
        (".NAMES a b y\n1\\\n0\t1", "0010", [Gate.AND]),
        (".names a \\ # why\n\n b y # not continued \\\n01 1", "0100", [Gate.AND]),
        (".area 3\n.input_arrival a 1 1\n.conn b y\n.cname x", "0101", []),
    ],
)
def test_covers(body, column, kinds):
    circuit = read("blif", f"{HEAD}{body}\n.end\n")
    assert (columns(circuit), circuit.kinds.tolist(), circuit.notes) == ({"y": column}, kinds, ())


def test_ports_are_inferred():
    circuit = read("blif", ".names t c y\n11 1\n.names b a t\n10 1\n")
    assert (circuit.inputs, columns(circuit)) == (("c", "b", "a"), {"y": "00000010"})
    assert circuit.names == {4: "t", 5: "y"}


def test_an_output_may_be_an_input_or_feed_a_gate():
    circuit = read("blif", ".inputs a b\n.outputs a y\n.outputs z y\n.names y z\n0 1\n.names a b y\n11 1\n")
    assert columns(circuit) == {"a": "0011", "y": "0001", "z": "1110"}
    assert "listed as an output again" in circuit.notes[0]


def test_a_long_chain_listed_backwards():
    gates = "".join(f".names n{k} n{k + 1}\n0 1\n" for k in reversed(range(5001)))
    assert columns(read("blif", f".inputs n0\n.outputs n5001\n{gates}")) == {"n5001": "10"}


def test_deeply_nested_models():
    models = "".join(f".model m{k}\n.inputs a\n.outputs y\n.subckt m{k + 1} a=a y=y\n.end\n" for k in range(3000))
    assert columns(read("blif", models + ".model m3000\n.names a y\n0 1\n.end\n")) == {"y": "10"}


def test_top_chooses_among_models():
    text = HEAD + ".subckt g p=b q=a r=y\n.end\n" + GATE
    assert (columns(read("blif", text)), columns(read("blif", text, top="g"))) == ({"y": "0100"}, {"r": "0010"})
    assert_refused("blif", text, None, "no model has that name", top="h")


def test_the_nets_of_exdc_are_its_own():
    main = ".inputs a b\n.outputs y z\n.names a b t\n11 1\n.names t y\n1 1\n.names t z\n0 1\n"
    free = ".exdc\n.inputs a b\n.outputs z\n.names a b t\n00 1\n.names t z\n1 1\n.end\n"
    assert columns(read("blif", main + free)) == {"y": "0001", "z": "-110"}


@pytest.mark.parametrize("latch", ["n q", "n q 1", "n q re clk", "n q AH NIL 3"])
def test_cut_latches(latch):
    text = f".inputs a\n.outputs q_next\n.latch {latch}\n.names a q n\n10 1\n.names q q_next\n0 1\n"
    circuit = read("blif", text, cut_latches=True)
    assert (circuit.inputs, columns(circuit)) == (("a", "q"), {"q_next": "1010", "q_next_": "0010"})


def test_each_instance_has_its_own_latches():
    text = HEAD + ".subckt ff d=a q=t\n.subckt ff d=t q=y\n.end\n.model ff\n.inputs d\n.outputs q\n.latch d q\n.end\n"
    circuit = read("blif", text, cut_latches=True)
    assert circuit.inputs == ("a", "b", "ff1.q", "ff2.q")
    assert (circuit.outputs, circuit.drivers) == (("y", "ff1.q_next", "ff2.q_next"), (8, 2, 6))


@pytest.mark.parametrize(
    ("body", "column"),
    [
        (".names $undef y\n1 1", "----"),
        (".names a b $undef y\n11- 1\n0-1 1", "--01"),
        (".names a b $undef y\n110 1\n111 1\n001 1", "-001"),
        (".names a $undef y\n11 1\n.exdc\n.names a b y\n00 1", "-0--"),
        (".subckt g p=a r=y\n.model g\n.inputs p\n.outputs r\n.names $undef\n.names p $undef r\n00 0", "--11"),
        (".names a b y\n11 1", "0001"),
    ],
)
def test_an_output_is_open_where_undef_decides_it(body, column):
    assert columns(read("blif", f"{HEAD}.names $undef\n{body}\n.end\n")) == {"y": column}


def test_a_first_model_that_another_uses_is_not_taken_for_the_top():
    text = GATE + HEAD + ".subckt g p=b q=a r=y\n.end\n"
    assert_refused("blif", text, 10, "name the one to read with --top")
    assert columns(read("blif", text, top="m")) == {"y": "0100"}


def test_doubts_are_noted():
    assert "cut short" in read("blif", HEAD + ".names a b y\n11 1\n").notes[0]


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        (".end", 3, "output 'y' is never driven"),
        (".names a y\n1 1\n.names b y\n1 1", 6, "'y' has two drivers; see also line 4"),
        (".names b a\n1 1\n.conn a y", 4, "'a' is both an input and driven"),
        (".inputs a", 4, "already an input, on line 2"),
        (".names y y\n1 1", 4, "loop: 'y' reads 'y'"),
        (".names a b y\n1 1", 5, "expected 2 input values"),
        (".names a b y\n11", 5, "expected 2 input values"),
        (".names a b y\n1x 1", 5, "'x' is not 0, 1 or -"),
        (".names a b y\n11 -", 5, ".exdc"),
        (".names a b y", 4, "cut short"),
        (".names a b \\", 4, "cut short"),
        (".names", 4, "name of its output"),
        (".conn a y\n.end\n.names a z\n1 1", 6, "after .end"),
        (".gate nand2 A=a B=b O=y", 4, "cell library"),
        (".search other.blif", 4, "another file"),
        (".nmaes a y", 4, "unknown directive '.nmaes'"),
        (".latch a", 4, "expected .latch"),
        (".latch a y 4", 4, "expected .latch"),
        (".subckt m a=a b=b y=y", 4, "'m' contains itself"),
        (".subckt g p=a x=b r=y\n" + GATE, 4, "no port 'x'"),
        (".subckt g p=a r=y\n" + GATE, 4, "input 'q' of 'g' is not connected"),
        (".subckt g p=a p=b r=y\n" + GATE, 4, "one port twice"),
        (".subckt g a b y\n" + GATE, 4, "PORT=NET"),
        (".subckt g r=y\n.model g\n.outputs r\n.blackbox", 4, "black box"),
        (".conn a y\n.model m", 5, "defined twice"),
        (".conn a y\n.exdc\n.names a z\n1 1", 6, "'z', which is not an output"),
        (".conn a t\n.conn t y\n.exdc\n.names t y\n1 1", 7, "'t' is read but never driven"),
    ],
)
def test_refusals(body, line, cause):
    assert_refused("blif", f"{HEAD}{body}\n", line, cause)
