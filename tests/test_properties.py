"""Random formulas and circuits in every shape and under every limit, against evaluators that are not tcircuit's."""

from itertools import product

import pytest
from circuits import recipes
from formulas import formulas
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import outputs_on

import tcircuit

SHAPES = ["auto", "gates", "two-level", "compact", "shallow"]
LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "max_weight": st.sampled_from([1, 2, 3, None]),
        "max_fanin": st.integers(2, 5),
        "max_depth": st.integers(1, 5),
        "layered": st.booleans(),
        "effort": st.sampled_from(["fast", "normal"]),
    },
)


def check_structure(network, shape, max_weight=255, max_fanin=None, max_depth=None, layered=False, effort=None):
    layers = dict.fromkeys(network.inputs, 0)
    for name, weights, threshold in network.units:
        assert {type(number) for number in (threshold, *weights.values())} == {int}
        assert max_weight is None or all(abs(weight) <= max_weight for weight in weights.values())
        assert max_fanin is None or len(weights) <= max_fanin
        layers[name] = 1 + max((layers[source] for source in weights), default=-1)
        if layered or shape == "two-level":
            assert all(layers[source] == layers[name] - 1 for source in weights)
    depth = max(layers.values(), default=0)
    assert depth <= min(max_depth or depth, 2 if shape == "two-level" else depth)
    if layered:
        constants = {unit.name for unit in network.units if not unit.weights}
        assert all(layers[source] == depth for _, source in network.outputs if source not in constants)


def compiled(source, shape, limits):
    """None if the limits were not met, which needs a bound on depth: two ternary wires can build anything."""
    try:
        network = tcircuit.compile(source, shape=shape, **limits)
    except tcircuit.LimitError:
        if shape == "gates":  # it mirrors the source, so it is the mirror that must break a limit
            with pytest.raises(AssertionError):
                check_structure(
                    tcircuit.compile(source, shape=shape, max_weight=None), shape, **limits | {"layered": False}
                )
        else:
            assert "max_depth" in limits or (shape == "two-level" and limits.keys() & {"max_fanin", "max_weight"})
        return None
    assert shape in ("auto", network.provenance.shape)
    check_structure(network, network.provenance.shape, **limits)
    return network


def check_recipe(recipe, network):
    assert network.inputs == tuple(f"x{k}" for k in range(recipe.inputs))
    assert [name for name, _ in network.outputs] == [f"y{k}" for k in range(len(recipe.outputs))]
    for row, values in zip(recipe.rows(), outputs_on(network, recipe.rows()), strict=True):
        assert all(wanted in (None, value) for wanted, value in zip(recipe.on(row), values, strict=True)), row


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=50)
@given(formula=formulas(), limits=st.just({}) | LIMITS)
def test_formulas(shape, formula, limits):
    if network := compiled(formula.text, shape, limits):
        assert network.inputs == formula.inputs
        values = outputs_on(network, product((0, 1), repeat=len(formula.inputs)))
        assert "".join(str(value) for (value,) in values) == formula.table


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=40)
@given(recipe=recipes(), limits=st.just({}) | LIMITS)
def test_small_circuits(shape, recipe, limits):
    if network := compiled(recipe.circuit(), shape, limits):
        check_recipe(recipe, network)


@pytest.mark.parametrize("shape", SHAPES[1:])
@settings(max_examples=15)
@given(recipe=recipes(least_inputs=7, most_inputs=8, most_gates=40), limits=st.just({}) | LIMITS)
def test_larger_circuits(shape, recipe, limits):
    if network := compiled(recipe.circuit(), shape, limits):
        check_recipe(recipe, network)


@settings(max_examples=25)
@given(recipes(most_inputs=4, dont_cares=False), st.sampled_from(["two-level", "compact"]))
def test_no_rebuild_beats_the_fewest(recipe, shape):
    network = tcircuit.compile(recipe.circuit(), shape=shape)
    again = tcircuit.compile(tcircuit.compile(recipe.circuit(), shape="gates", max_weight=None), shape=shape)
    assert tcircuit.verify(network, again)
    assert not network.provenance.fewest or network.size.units <= again.size.units
    assert network == tcircuit.compile(recipe.circuit(), shape=shape)
