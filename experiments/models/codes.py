"""Random secrets and codes."""

import secrets

from django.utils.crypto import get_random_string


def new_token() -> str:
    return secrets.token_urlsafe(24)


def new_code() -> str:
    """Easy to read and retype. It starts with a letter, so no spreadsheet takes it for a number."""
    return "C" + get_random_string(7, "ABCDEFGHJKMNPQRSTUVWXYZ23456789")
