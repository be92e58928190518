import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tcircuit


def test_importing_loads_nothing_heavy():
    code = "import sys, tcircuit; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "lark"} & set(modules)


def test_every_public_name_is_there_and_no_module_hides_it():
    tcircuit.explain("a"), tcircuit.learn("a and b"), tcircuit.compile_many(["a"])
    assert all(callable(getattr(tcircuit, name)) for name in tcircuit.__all__)
    assert set(tcircuit.__all__) <= set(dir(tcircuit))
    assert not hasattr(tcircuit, "nothing")


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "f.expr"
    path.write_text("a and not b")
    network = tcircuit.compile("a and not b")
    sources = [path, str(path), tcircuit.parse(path), network, lambda a, b: a > b, np.array([0, 0, 1, 0])]
    assert [tcircuit.compile(source, inputs=["a", "b"]) for source in sources] == [network] * len(sources)


def test_inputs_reorder_what_was_already_read():
    assert tcircuit.compile(tcircuit.parse("a and not b"), inputs="b, a").evaluate([[0, 1]]).tolist() == [[1]]


def test_save_load_and_pickle(tmp_path):
    network = tcircuit.compile("s = a xor b; c = a and b")
    network.save(tmp_path / "n.json")
    assert tcircuit.load(tmp_path / "n.json") == network == pickle.loads(pickle.dumps(network))
    (tmp_path / "f.expr").write_text("a xor b")
    with pytest.raises(tcircuit.InputError, match="not a network"):
        tcircuit.load(tmp_path / "f.expr")


def test_changing_a_weight_and_asking_what_broke():
    graph = tcircuit.compile("a xor b").graph
    graph["h1"]["y"]["weight"] = 0
    assert tcircuit.verify("a xor b", tcircuit.Network.from_graph(graph)).counterexample == {"a": 1, "b": 1}


def test_explain_and_learn_take_their_options():
    assert tcircuit.explain("AB", textbook=True).outputs[0].weights == {"A": 1, "B": 1}
    (unit,) = tcircuit.learn("a and b", rule="perceptron", single=True).units
    assert (unit.bias, unit.weights, unit.updates) == (-2, {"a": 2, "b": 1}, 10)
    assert tcircuit.verify(tcircuit.learn("a xor b", "winnow", shape="gates", alpha=1.2).network, "a xor b")


@pytest.mark.parametrize(
    "call",
    [
        lambda: tcircuit.compile("a or"),
        lambda: tcircuit.compile(Path("missing.blif")),
        lambda: tcircuit.compile(None),
        lambda: tcircuit.compile("a", shape="round"),
        lambda: tcircuit.compile("a", max_fanin=0),
        lambda: tcircuit.compile("a xor b", max_depth=1),
        lambda: tcircuit.compile_many("a xor b"),
        lambda: tcircuit.verify("a", "a", effort="none"),
        lambda: tcircuit.learn("a", rule="oja"),
        lambda: tcircuit.compile([[0.5, 1], [2, 0]]),
    ],
)
def test_errors_share_a_base_class_pickle_and_print_nothing(call, capsys):
    with pytest.raises(tcircuit.TcircuitError) as caught:
        call()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert capsys.readouterr() == ("", "")


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match=r"'max_fan_in'; the options are .*max_fanin"):
        tcircuit.compile("a", max_fan_in=2)
