"""Training one unit for each label on real-valued data. It is checked on the examples, and makes no network."""

from dataclasses import replace

from tcircuit.learning.examples import Examples
from tcircuit.learning.result import LearnedUnit, Learning
from tcircuit.learning.settings import Settings
from tcircuit.learning.single import products_of
from tcircuit.learning.training import on_examples
from tcircuit.model.dataset import Dataset, as_fraction
from tcircuit.model.names import Namespace
from tcircuit.units.hulls import MOST_WORK, separate
from tcircuit.units.witness import Witness


def learn_data(data: Dataset, settings: Settings, degree: int) -> Learning:
    data.check_signals(settings.bipolar)
    products, namespace = products_of(len(data.inputs), degree, len(data)), Namespace(str, data.inputs)
    features = (*data.inputs, *(namespace.fresh("*".join(data.inputs[k] for k in product)) for product in products))
    units = []
    for name, labels, classes in zip(data.outputs, data.labels.T, data.classes, strict=True):
        is_bipolar = as_fraction(classes.false.replace(",", ".")) != 0
        examples = Examples.of_points(data.numerators, data.denominator, labels, products)
        training = on_examples(replace(examples, has_bipolar_target=is_bipolar), settings)
        if not training.converged and not products:  # a cycle is a witness too, but often a long one
            found = separate(data.numerators, data.denominator, labels, MOST_WORK // 4)
            training = replace(training, witness=found) if isinstance(found, Witness) else training
        units.append(LearnedUnit(name, features, training, None, (False,) * len(data.inputs), is_bipolar))
    return Learning(settings, data.inputs, tuple(units), None, source=data)
