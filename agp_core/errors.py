"""The one error that callers show to users."""


class InputError(ValueError):
    """Input that cannot be used. Each problem is a plain sentence that names its cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)
