"""The health check. It comes first, since a load balancer may ask by any name and without HTTPS."""

from collections.abc import Callable

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

Handler = Callable[[HttpRequest], HttpResponse]


def middleware(respond: Handler) -> Handler:
    return lambda request: _healthz() if request.path == "/healthz" else respond(request)


def _healthz() -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM experiments_study LIMIT 1")
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True})
