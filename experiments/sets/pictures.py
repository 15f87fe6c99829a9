"""Fetching pictures for pages."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Collection

from experiments.models import Picture


def pictures_of(question_ids: Collection[int]) -> defaultdict[tuple[int, str], list[bytes]]:
    """PNG files in order, by question and role, in one query."""
    found = defaultdict(list)
    rows = Picture.objects.filter(question__in=question_ids).order_by("question", "role", "index")
    for question, role, png in rows.values_list("question", "role", "png"):
        found[question, role].append(bytes(png))
    return found


def data_url(png: bytes) -> str:
    return "data:image/png;base64," + b64encode(png).decode()
