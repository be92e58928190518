"""Pictures of learning, decision lines and trade-offs, as files. Matplotlib is an extra, and is loaded only to draw."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from tcircuit.errors import InputError, MissingExtraError
from tcircuit.model.dataset import Dataset
from tcircuit.write.files import check_writable, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from tcircuit.explanation import Explanation
    from tcircuit.learning import Learning
    from tcircuit.model.network import Size

_UNDATED: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".png": {}, ".pdf": {"CreationDate": None}}


def check_path(path: Path) -> None:
    """Raise now what saving a plot there would raise."""
    if path.suffix.lower() not in _UNDATED:
        raise InputError(f"a plot is written as one of {' '.join(_UNDATED)}", str(path))
    _require()
    check_writable(path)


def explanation_figure(explanation: Explanation) -> Figure:
    _require()
    from tcircuit.plots import scatter, spaces

    if isinstance(explanation.source, Dataset):
        return scatter.of_explanation(explanation, explanation.source)
    return spaces.of_explanation(explanation, explanation.source)


def learning_figure(*results: Learning) -> Figure:
    """Several results are those of several rules on one source."""
    _require()
    from tcircuit.plots import learning

    return learning.of_results(results)


def tradeoff_figure(sizes: Sequence[Size], field: str) -> Figure:
    _require()
    from tcircuit.plots import tradeoff

    return tradeoff.of_sizes(sizes, field)


def render(figure: Figure, path: Path) -> bytes:
    """The same figure always gives the same bytes."""
    from matplotlib import rc_context

    suffix, buffer = path.suffix.lower(), io.BytesIO()
    with rc_context({"svg.hashsalt": "tcircuit"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from (current )?font")  # the library never prints
        figure.savefig(buffer, format=suffix[1:], dpi=150, bbox_inches="tight", metadata=_UNDATED[suffix])
    return buffer.getvalue()


def save(figure: Figure, path: str | PathLike[str]) -> None:
    check_path(Path(path))
    write_whole({Path(path): render(figure, Path(path))})


def _require() -> None:
    if find_spec("matplotlib") is None:
        raise MissingExtraError("plotting", "plots")
