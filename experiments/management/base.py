"""What every command shares: plain refusals, and progress on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agp_core.errors import InputError
from agp_core.names import Progress


class TuringCommand(BaseCommand):
    """Commands import numerics inside `handle`, so that the others start quickly."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (InputError, OSError) as error:
            raise CommandError(error) from error


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """A bar with the time left."""
    from tqdm import tqdm

    with tqdm(unit=unit, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
