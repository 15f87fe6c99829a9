"""Callers show this one error to users. Its messages share a few phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

MOST_LINES = 30
EXAMPLES = 4
_PARTICULARS = re.compile(r"^.*: |“.*?”|'.*?'|\d+")


class InputError(ValueError):
    """The input cannot be used. Each problem is a plain sentence that names its cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.summary)

    @property
    def summary(self) -> list[str]:
        """This lists every problem or, where there are very many, a few of each kind.

        Problems are of one kind if they differ only in the place, the names and the numbers.
        """
        if len(self.problems) <= MOST_LINES:
            return list(self.problems)
        kinds = defaultdict(list)
        for problem in self.problems:
            kinds[_PARTICULARS.sub("", problem)].append(problem)
        lines: list[str] = []
        left = len(self.problems)
        for alike in kinds.values():
            if len(lines) >= MOST_LINES:
                return [*lines, f"… and {left:,} of other kinds."]
            more = len(alike) - EXAMPLES
            lines += [*alike[:EXAMPLES], f"… and {more:,} more like these."] if more > 1 else alike
            left -= len(alike)
        return lines


def unknown(kind: str, name: object, choices: Iterable[str]) -> list[str]:
    """Return the problem with a name that is none of the choices, or no problem if it is one."""
    if name in list(choices):
        return []
    return [f"There is no {kind} called {name!r}. Choose from: {', '.join(choices)}."]


def first_few(names: Sequence[str], most: int = 5) -> str:
    """Name the first few in a message, and count the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
