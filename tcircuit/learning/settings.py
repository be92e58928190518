"""What the user may ask of a learning rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, Literal

from tcircuit.errors import InputError
from tcircuit.model.dataset import as_fraction
from tcircuit.model.options import check, chosen, option

RuleName = Literal["perceptron", "hebb", "winnow", "lms", "eg", "lms-direct", "backprop"]
Fire = Literal["gt", "ge"]
Order = Literal["table", "shuffled"]
Number = int | float | str | Fraction
Start = str | Sequence[Number]  # "zero", "random", or the bias and then the weights

LEAST_SQUARES = ("lms", "eg", "lms-direct")
_ITERATIVE = ("perceptron", "winnow", "lms", "eg", "backprop")
_HEEDED_BY = {
    "rate": (*_ITERATIVE, "hebb"),
    "alpha": ("winnow", "eg"),
    "init": (*_ITERATIVE, "hebb"),
    "batch": ("perceptron", "lms", "eg", "backprop"),
    "dead_band": ("perceptron", "winnow"),
    "stream": ("perceptron", "winnow"),
    "max_epochs": _ITERATIVE,
}


@dataclass(frozen=True)
class Settings:
    """None stands for the rule's own default. Numbers are kept as fractions, and 0.1 is exactly a tenth."""

    rule: RuleName = option("perceptron", "the learning rule (default: perceptron); repeat it to compare rules")
    rate: Number | None = option(None, "the learning rate, such as 0.1 or 1/3 (default: 1 for the perceptron)", "R")
    alpha: Number | None = option(None, "the factor of winnow (default: 1.1) and of eg", "A")
    init: Start | None = option(None, "the weights to start from (default: zero)", "zero|random|BIAS,W1,...")
    seed: int = option(0, "for a random start, order or stream (default: %(default)s)", "N", "integer")
    fire: Fire = option("gt", "fire when the sum is > 0 (the default) or >= 0")
    order: Order = option("table", "the order of the rows (default: %(default)s)")
    bipolar: bool = False  # declared with the options of reading
    batch: bool = option(False, "sum each epoch's updates, and make them at its end")
    no_bias: bool = option(False, "keep the bias at 0")
    dead_band: Number | None = option(None, "a sum from -T to T is a mistake, whatever the target", "T")
    stream: int | None = option(None, "first show one unit N random examples, true and false alike", "N", "count")
    max_epochs: int | None = option(None, "give up after N passes over the examples", "N", "count")
    trace: bool = option(False, "print every step")

    def __post_init__(self) -> None:
        check(self)
        for name, rules in _HEEDED_BY.items():
            if self.rule not in rules and getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(f"{name.replace('_', '-')} is for {', '.join(rules)}, not for {self.rule}")
        if self.rate is not None and self.alpha is not None:
            raise InputError("give either rate or alpha: they are the same step, with alpha = e^rate")
        for name, floor in (("rate", 0), ("alpha", 1)):
            if (given := getattr(self, name)) is not None:
                vars(self)[name] = exact(given, name)
                if not floor < getattr(self, name) <= 10**6:
                    raise InputError(f"{name} must be above {floor} and at most a million, not {given}")
        if (given := self.dead_band) is not None:
            vars(self)["dead_band"] = band = exact(given, "dead-band")
            if band < 0:
                raise InputError(f"dead-band must be at least 0, not {given}")
        if self.stream and self.batch:
            raise InputError("give either stream or batch: a stream has no epochs whose updates could be summed")
        for name, least in (("seed", 0), ("max_epochs", 1), ("stream", 1)):
            given = getattr(self, name)
            if (given is not None or name == "seed") and (not isinstance(given, Integral) or int(given) < least):
                raise InputError(f"{name.replace('_', '-')} must be a whole number of at least {least}, not {given!r}")
        if self.init is not None and not (isinstance(self.init, str) and self.init in ("zero", "random")):
            vars(self)["init"] = _start(self.init)

    @property
    def band(self) -> Fraction | None:
        return None if self.dead_band is None else Fraction(self.dead_band)


def for_each_rule(rules: Sequence[str], given: Mapping[str, Any]) -> list[Settings]:
    """The settings of rules that are compared. A rule's own options go only to it, and the examples are the same."""
    settings = []
    for rule in rules:
        own = {**given, "rule": rule}
        for name, takers in _HEEDED_BY.items():
            if name != "stream" and rule not in takers and not set(rules).isdisjoint(takers):
                own.pop(name, None)
        if own.get("alpha") is not None and not set(rules) <= {*_HEEDED_BY["alpha"], "lms-direct"}:
            own.pop("rate", None)  # which is for the others
        settings.append(chosen(Settings, own))
    return settings


def exact(value: Any, what: str) -> Fraction:
    """The number as it was written: a float counts as its shortest decimal."""
    if (number := as_fraction(value)) is None:
        raise InputError(f"{what} must be a number such as 2, 0.1 or 1/3, of up to 40 digits, not {str(value)[:50]!r}")
    return number


def _start(init: Any) -> tuple[Fraction, ...]:
    try:
        parts = init.strip().strip("()[]").split(",") if isinstance(init, str) else list(init)
        return tuple(exact(part, "init") for part in parts)
    except (InputError, TypeError):
        raise InputError(f"init must be zero, random, or the bias and weights, as in -2,1,0.5, not {init!r}") from None
