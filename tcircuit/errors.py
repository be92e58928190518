"""Every error that tcircuit raises on purpose."""


class TcircuitError(Exception):
    """The base class. `exit_status` is what the command line returns for it."""

    exit_status = 2


class InputError(TcircuitError):
    """Bad input or usage, with its place when that is known. Lines and columns count from 1."""

    def __init__(
        self,
        cause: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        text: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause, self.file, self.line, self.column, self.text = cause, file, line, column, text

    def __str__(self) -> str:
        parts = [self.file, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        place = ", ".join(part for part in parts if part)
        message = f"{place}: {self.cause}" if place else self.cause
        if self.text is None or self.column is None:
            return message
        start = max(0, self.column - 60)
        excerpt = self.text[start : start + 100].replace("\t", " ")
        return f"{message}\n    {excerpt}\n    {' ' * (self.column - 1 - start)}^"


class LimitError(TcircuitError):
    """No network was found within the user's limits. `impossible` is true when it is proved that none exists."""

    exit_status = 1

    def __init__(self, message: str, impossible: bool = False, nearest: dict[str, int] | None = None) -> None:
        super().__init__(message)
        self.impossible, self.nearest = impossible, nearest


class UndecidedError(TcircuitError):
    """A question was not settled within its budget."""

    exit_status = 3


class ProofError(TcircuitError):
    """The checker rejected the compiler's own result, which is therefore withheld. Always a bug in tcircuit."""

    exit_status = 3


class MissingExtraError(TcircuitError):
    """An optional dependency is not installed."""

    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(purpose, extra)
        self.purpose, self.extra = purpose, extra

    def __str__(self) -> str:
        return f'{self.purpose} needs an extra: in the tcircuit folder, run pip install ".[{self.extra}]"'
