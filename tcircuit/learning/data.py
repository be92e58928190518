"""Training one unit for each label on real-valued data. It is checked on the examples, and makes no network."""

from dataclasses import replace

from tcircuit.learning.examples import Examples
from tcircuit.learning.result import LearnedUnit, Learning
from tcircuit.learning.rules.mistakes import MistakeDriven
from tcircuit.learning.settings import Settings
from tcircuit.learning.single import products_of
from tcircuit.learning.training import RULES, on_examples
from tcircuit.model.dataset import Dataset, as_fraction
from tcircuit.model.names import Namespace
from tcircuit.units.hulls import MOST_WORK, separate
from tcircuit.units.witness import Witness

_HOPELESS, _FEWEST_EPOCHS = 50_000, 10  # examples shown to a rule that waits for a clean epoch, where none can come


def learn_data(data: Dataset, settings: Settings, degree: int) -> Learning:
    data.check_signals(settings.bipolar)
    products, namespace = products_of(len(data.inputs), degree, len(data)), Namespace(str, data.inputs)
    features = (*data.inputs, *(namespace.fresh("*".join(data.inputs[k] for k in product)) for product in products))
    units = []
    for name, labels, classes in zip(data.outputs, data.labels.T, data.classes, strict=True):
        is_bipolar = as_fraction(classes.false.replace(",", ".")) != 0
        examples = Examples.of_points(data.numerators, data.denominator, labels, products)
        found = None if products else separate(data.numerators, data.denominator, labels, MOST_WORK // 4)
        witness, own = found if isinstance(found, Witness) else None, settings
        if witness and not settings.max_epochs and issubclass(RULES[settings.rule], MistakeDriven):
            own = replace(settings, max_epochs=max(_FEWEST_EPOCHS, _HOPELESS // len(data)))
        training = on_examples(replace(examples, has_bipolar_target=is_bipolar), own)
        training = replace(training, witness=witness or training.witness)  # that of a cycle is often long
        units.append(LearnedUnit(name, features, training, None, (False,) * len(data.inputs), is_bipolar))
    return Learning(settings, data.inputs, tuple(units), None, source=data)
