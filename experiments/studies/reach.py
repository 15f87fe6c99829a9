"""Whether the site's public address leads judges to this very installation.

The check leaves a random proof in the database, and asks the public address to read it back.
Another site cannot, and neither can a copy of this one, even with the same secret key.
"""

import secrets
from contextlib import suppress
from http import HTTPStatus
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.cache import never_cache

from agp_core.errors import InputError

if TYPE_CHECKING:
    import httpx

PROOF = "Turing-Proof"
WAIT_SECONDS = 5


def is_this_computer_only() -> bool:
    host = urlsplit(settings.SITE_URL).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def check_site_url() -> None:
    """Raise an InputError that names the cause, unless the public address reaches this site."""
    kept = SessionStore()
    kept[PROOF] = secrets.token_hex()
    kept.set_expiry(60)
    kept.create()
    try:
        reply = _fetch_headers(settings.SITE_URL + reverse("proof", args=[kept.session_key]))
    finally:
        kept.delete()
    if reply.headers.get(PROOF) != kept[PROOF]:
        raise InputError(
            f"The address {settings.SITE_URL} does not reach this site. {_cause(reply)}"
        )


@never_cache
def proof(request: HttpRequest, key: str) -> HttpResponse:
    """Read back a running check's proof. Any other key, such as a login's, gives the same reply."""
    found = SessionStore(key).get(PROOF, "unknown")
    return HttpResponse(status=HTTPStatus.NO_CONTENT, headers={PROOF: found})


def _fetch_headers(url: str) -> "httpx.Response":
    """Follow no redirect and read no body, since a stranger's site may be what answers."""
    import httpx  # Every command loads this module, and would start a tenth later.

    try:
        with httpx.stream("GET", url, timeout=WAIT_SECONDS) as reply:
            return reply
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise InputError(
            f"This server cannot reach {settings.SITE_URL} ({error}). Check the name, the "
            "firewall, and that the proxy or tunnel is running. Some networks keep a server from "
            "reaching its own address, so try the link on a phone too."
        ) from error


def _cause(reply: "httpx.Response") -> str:
    if PROOF in reply.headers:
        return "Another installation of Visual Turing Test answers there, and would get the judges."
    if reply.headers.get("Location") == str(reply.url):
        return "It redirects to itself: the proxy must send the header X-Forwarded-Proto."
    if reply.is_redirect:
        return "It redirects elsewhere. Set TURING_SITE_URL to the address that a browser ends at."
    if reply.is_server_error:
        return f"It gives error {reply.status_code}: check the port that the proxy forwards to."
    return f"Something else answers there, with status {reply.status_code}."
