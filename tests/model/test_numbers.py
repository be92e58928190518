import json
import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tcircuit
from tcircuit.model.network import Network, Unit
from tcircuit.model.numbers import Numbers

TYPED = "h = [0.4p + 0.4q - 0.7 > 0]; y = [p + q - 2h >= 1]; output h, y"
exact = st.sampled_from([Fraction(k, 6) for k in range(-12, 13)])
numbers = st.builds(
    Numbers,
    st.fixed_dictionaries(dict.fromkeys("abc", exact)),
    exact,
    st.booleans(),
    st.frozensets(st.sampled_from("abc")),
)


def table(own):
    rows = (zip(own.weights.items(), row, strict=True) for row in product((0, 1), repeat=len(own.weights)))
    sums = (own.bias + sum(w * (2 * x - 1 if s in own.bipolar else x) for (s, w), x in row) for row in rows)
    return [total > 0 if own.strict else total >= 0 for total in sums]


@given(numbers)
def test_other_signals_give_the_same_function(own):
    assert table(own.for_signals(False)) == table(own.for_signals(True)) == table(own)


@given(numbers, st.integers(-1, 1), st.booleans())
def test_numbers_match_only_their_own_function(own, error, is_multiple):
    bits = own.for_signals(False)
    weights = {s: int(12 * w) if is_multiple else round(w) for s, w in bits.weights.items()}
    threshold = int(-bits.bias * (12 if is_multiple else 1)) + own.strict + error
    is_same = table(own) == table(Numbers(weights, -threshold, False))
    assert own.matches(weights, threshold) == is_same


def test_a_wide_unit_matches_only_as_a_multiple():
    own = Numbers({f"x{k}": Fraction(1, 2) for k in range(40)}, -10)
    assert [own.matches(dict.fromkeys(own.weights, 1), threshold) for threshold in (20, 21, 22)] == [False, True, False]


def test_parts_keep_their_numbers_and_edits_drop_them():
    network = tcircuit.parse(TYPED)
    assert network.numbers["h"] == Numbers({"p": Fraction("0.4"), "q": Fraction("0.4")}, Fraction("-0.7"), True)
    assert network == replace(network, numbers={})
    assert pickle.loads(pickle.dumps(network)).numbers == network.numbers
    assert list(network.cone("h").numbers) == ["h"]
    assert list(replace(network, units=(Unit("h", {"p": 2, "q": 2}, 2), network.units[1])).numbers) == ["y"]
    assert not Network.from_graph(network.graph).numbers
    delayed = tcircuit.parse("m(t) = [0.5s(t) + 0.5m(t-1) > 0.2]")
    assert delayed.with_core(delayed.core).numbers == delayed.numbers != {}
    assert not delayed.with_core(replace(delayed.core, numbers={})).numbers


@pytest.mark.parametrize("suffix", ["json", "expr"])
@pytest.mark.parametrize("text", [TYPED, f"signals -1, +1; {TYPED}", "m(t) = [0.5s(t) + 0.25m(t-1) < 0.6]"])
def test_files_keep_them(tmp_path, suffix, text):
    network = tcircuit.parse(text)
    network.save(tmp_path / f"n.{suffix}")
    again = tcircuit.load(tmp_path / f"n.{suffix}")
    assert (again, again.numbers) == (network, network.numbers)


def test_thirds_are_saved_exactly_but_cannot_be_typed(tmp_path):
    thirds = {"y": Numbers({"a": Fraction(1, 3), "b": Fraction(1, 3)}, Fraction(-1, 2))}
    network = replace(tcircuit.parse("[a + b >= 2]"), numbers=thirds)
    (note,) = network.save(tmp_path / "n.json", tmp_path / "n.expr")
    assert "scaled to whole ones" in note
    assert tcircuit.load(tmp_path / "n.json").numbers == thirds
    assert tcircuit.load(tmp_path / "n.expr") == network


@pytest.mark.parametrize(
    "edit", [{"threshold": 1}, {"shown": 5}, *({"shown": {"weights": {}, "bias": b}} for b in ("1e999999999", "1/0"))]
)
def test_stale_or_damaged_numbers_in_a_file_are_passed_over(cli, tmp_path, edit):
    cli("export", "[0.4p + 0.4q > 0.7]", "-o", "n.json")
    document = json.loads((tmp_path / "n.json").read_text())
    document["units"][0] |= edit
    (tmp_path / "n.json").write_text(json.dumps(document))
    assert "is ignored" in cli("export", "n.json", "-o", "n.expr").err
    assert f"[2*p + 2*q >= {edit.get('threshold', 4)}]" in (tmp_path / "n.expr").read_text()
