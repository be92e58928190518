"""Learning rules, and the relearning of a network.

`train` fits one unit to any examples. `learn` relearns a network, or trains one unit on a function.
"""

from tcircuit.circuit import Circuit
from tcircuit.convert import as_circuit
from tcircuit.errors import InputError
from tcircuit.learning.end_to_end import check_size, learn_end_to_end
from tcircuit.learning.relearn import relearn_units
from tcircuit.learning.result import LearnedUnit, Learning
from tcircuit.learning.rule import Rule, Training
from tcircuit.learning.settings import Settings
from tcircuit.learning.single import learn_single
from tcircuit.learning.training import RULES, train
from tcircuit.network import Network
from tcircuit.synth.options import Options

__all__ = ["RULES", "LearnedUnit", "Learning", "Rule", "Settings", "Training", "learn", "train"]


def learn(
    source: Circuit | Network,
    settings: Settings | None = None,
    options: Options | None = None,
    *,
    single: bool = False,
    products: int = 1,
) -> Learning:
    """Forget each unit's weights, learn them again, and prove the result. A circuit is first compiled with `options`.

    With `single`, one unit for each output is trained on the function itself, and sees the products of up to
    `products` inputs too. Failing to learn is no error: the result then has no network, and its units say why.
    """
    settings = settings or Settings()
    if type(products) is not int or products < 1:
        raise InputError(f"products must be a whole number of at least 1, not {products!r}")
    if single or products > 1:
        return learn_single(as_circuit(source), settings, products)
    if settings.rule == "backprop":
        check_size(len(source.inputs))
    if isinstance(source, Circuit):
        from tcircuit.synth.flow import synthesize

        network = synthesize(source, options or Options())
    else:
        network = source
    if settings.rule == "backprop":
        return learn_end_to_end(as_circuit(source), network, settings)
    return relearn_units(network, settings)
