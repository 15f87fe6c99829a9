"""Bad configuration, reported with a hint before the site starts."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks


@checks.register()
def site_url_is_an_origin(**kwargs: Any) -> list[checks.CheckMessage]:
    url = urlsplit(settings.SITE_URL)
    if url.scheme in ("http", "https") and url.hostname and not url.path:
        return []
    return [
        checks.Error(
            f"TURING_SITE_URL is {settings.SITE_URL!r}, which is not the address of a whole site.",
            hint="Write it like https://turing.example.org, with no path.",
            id="experiments.E001",
        )
    ]
