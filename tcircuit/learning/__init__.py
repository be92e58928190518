"""Learning rules, and the relearning of a network.

`train` fits one unit to any examples. `learn` relearns a network, or trains one unit on a function.
"""

from dataclasses import replace

from tcircuit import progress
from tcircuit.errors import InputError
from tcircuit.learning.data import learn_data
from tcircuit.learning.end_to_end import learn_end_to_end, rows_for_backprop
from tcircuit.learning.relearn import relearn_units
from tcircuit.learning.result import LearnedUnit, Learning
from tcircuit.learning.rule import Rule, Training
from tcircuit.learning.settings import Settings
from tcircuit.learning.single import learn_single
from tcircuit.learning.source import has_bipolar_inputs
from tcircuit.learning.state import learn_core, learn_single_step
from tcircuit.learning.training import RULES, train
from tcircuit.model.circuit import Circuit
from tcircuit.model.convert import as_circuit
from tcircuit.model.dataset import Dataset
from tcircuit.model.network import Network
from tcircuit.synth.options import Options

__all__ = ["RULES", "LearnedUnit", "Learning", "Rule", "Settings", "Training", "learn", "train"]


def learn(
    source: Circuit | Network | Dataset,
    settings: Settings | None = None,
    options: Options | None = None,
    *,
    single: bool = False,
    products: int = 1,
) -> Learning:
    """Forget each unit's weights, learn them again, and prove the result. A circuit is first compiled with `options`.

    With `single`, one unit for each output is trained on the function itself, and sees the products of up to
    `products` inputs too. Failing to learn is no error: the result then has no network, and its units say why.
    Registers are kept as they are, and the units learn to read them as inputs.
    """
    settings = settings or Settings()
    if type(products) is not int or products < 1:
        raise InputError(f"products must be a whole number of at least 1, not {products!r}")
    is_single = single or products > 1 or bool(settings.stream)
    options = options or Options()
    if is_single or not isinstance(source, Circuit):
        _check_unused(options)
    if not isinstance(source, Dataset):
        result = replace(_learn_logic(source, settings, options, is_single, products), source=source)
        limit = options.max_weight if options.max_weight != Options.max_weight else None
        if limit and result.network and (largest := result.network.size.max_weight) > limit:
            progress.announce(f"note: --max-weight does not bound learning, and an integer weight is {largest:,}")
        return result
    if not is_single:
        raise InputError("no network reads real-valued data, so none can be relearned; add --single to train one unit")
    return learn_data(source, settings, products)


def _check_unused(options: Options) -> None:
    """For when nothing is compiled. A network without the ticks or the signals that were asked for would be wrong."""
    given = [f"--{name.replace('_', '-')}" for name, value in vars(options).items() if value != getattr(Options, name)]
    if options.unit_delay or options.keep:
        flag = "--unit-delay" if options.unit_delay else "--keep"
        raise InputError(f"{flag} is for compiling, and nothing is compiled here; compile first, and learn the result")
    if given:
        progress.announce(f"note: {', '.join(given)} changed nothing, since nothing is compiled here")


def _learn_logic(
    source: Circuit | Network, settings: Settings, options: Options, is_single: bool, products: int
) -> Learning:
    if is_single and isinstance(source, Network) and source.timing:
        cure = "leave out --single to relearn each of its units, or train on the source without --unit-delay"
        raise InputError(f"one unit for each output cannot keep the ticks of a --unit-delay network; {cure}")
    if is_single and isinstance(source, Circuit) and source.machine:
        cure = "leave out --single, or compile it and train on the saved network"
        raise InputError(f"a state table gives its states no codes, so there are no bits to train on; {cure}")
    circuit = as_circuit(source.core)  # with no state, the source itself
    if has_bipolar_inputs(circuit):
        settings = replace(settings, bipolar=True)
    if is_single:
        if source.registers or source.clock:
            return learn_single_step(as_circuit(source), settings, products)
        return learn_single(circuit, settings, products)
    table = rows_for_backprop(circuit) if settings.rule == "backprop" else None  # any refusal comes before compiling
    if isinstance(source, Circuit):
        from tcircuit.synth.flow import synthesize

        network = synthesize(source, options)
    else:
        network = source
    if source.registers or network.registers or network.timing or network.clock:
        return learn_core(network, settings)
    return learn_end_to_end(circuit, table, network, settings) if table else relearn_units(circuit, network, settings)
