from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from experiments.database import prepare_database


class Command(createsuperuser.Command):
    help = "Create a researcher who sees everything and can add others."

    def execute(self, *args: Any, **options: Any) -> str | None:
        prepare_database()
        return super().execute(*args, **options)
