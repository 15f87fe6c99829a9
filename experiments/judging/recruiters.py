"""Recruiting platforms, as presets of one mechanism: an ID comes in, a link leads back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from experiments.judging.refusal import Refusal
from experiments.models import Judge, Study

ENDINGS = ("completed", "declined", "screened_out", "trouble")
VALID_ID = re.compile(r"[A-Za-z0-9][\w-]{0,63}", re.ASCII)
PLACEHOLDER = re.compile(r"[{}%\[\]<>]|SURVEY_CODE|PROLIFIC_PID")


@dataclass(frozen=True)
class Recruiter:
    id_parameter: str
    other_parameters: tuple[str, ...] = ()
    link_query: str = ""
    return_url: str = ""
    """Used for every ending that has no link of its own."""


RECRUITERS = {
    "prolific": Recruiter(
        "PROLIFIC_PID",
        ("STUDY_ID", "SESSION_ID"),
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "https://app.prolific.com/submissions/complete?cc={code}",
    ),
    "connect": Recruiter("participantId", ("assignmentId", "projectId")),
    "sona": Recruiter("survey_code", link_query="?survey_code=%SURVEY_CODE%"),
}


@dataclass(frozen=True, kw_only=True)
class Arrival:
    """What a link says about the person who opened it."""

    mode: str = Judge.Mode.REAL
    recruiter_id: str = ""
    details: dict[str, str] = field(default_factory=dict)


def study_link(study: Study) -> str:
    """The exact link to paste into the recruiting platform."""
    recruiter = RECRUITERS.get(study.recruiter)
    path = reverse("consent", args=[study.slug])
    return settings.SITE_URL + path + (recruiter.link_query if recruiter else "")


def uncounted_query(study: Study, mode: str) -> str:
    """The query string with which a preview or a simulated judge joins."""
    return f"?{mode}={study.test_key}"


def preview_link(study: Study) -> str:
    path = reverse("consent", args=[study.slug])
    return settings.SITE_URL + path + uncounted_query(study, Judge.Mode.PREVIEW)


def read_link(study: Study, query: Mapping[str, str]) -> Arrival:
    query = {name.lower(): value.strip() for name, value in query.items()}
    for mode in (Judge.Mode.PREVIEW, Judge.Mode.SIMULATED):
        if mode in query:
            if not constant_time_compare(query[mode], study.test_key):
                raise Refusal("invalid_link")
            return Arrival(mode=mode)
    # An open link that was pasted into a platform all the same must not lose its IDs.
    expected = RECRUITERS.get(study.recruiter)
    for recruiter in [expected] if expected else RECRUITERS.values():
        if recruiter_id := query.get(recruiter.id_parameter.lower()):
            others = {name: query.get(name.lower(), "") for name in recruiter.other_parameters}
            details = {name: value for name, value in others.items() if VALID_ID.fullmatch(value)}
            return Arrival(recruiter_id=_checked(recruiter_id), details=details)
    if expected:
        raise Refusal("missing_id", 400)
    return Arrival()


def _checked(recruiter_id: str) -> str:
    if PLACEHOLDER.search(recruiter_id):
        raise Refusal("unfilled_id", 400)
    if not VALID_ID.fullmatch(recruiter_id):
        raise Refusal("invalid_id", 400)
    return recruiter_id


def way_out(study: Study, ending: str, who: Arrival | Judge) -> dict[str, str]:
    """The code and the link for one of the `ENDINGS`. Only real judges get real ones."""
    if who.mode != Judge.Mode.REAL:
        return {"code": who.mode.upper(), "return_url": ""}
    code, url = getattr(study, f"{ending}_code"), getattr(study, f"{ending}_url")
    if ending == "completed" and isinstance(who, Judge):
        code = code or who.code
    if not url and code and study.recruiter in RECRUITERS:
        url = RECRUITERS[study.recruiter].return_url
    # SONA hands researchers its link with XXXX where the ID goes.
    url = url.replace("survey_code=XXXX", "survey_code={id}")
    url = url.replace("{code}", quote(code, safe="")).replace("{id}", who.recruiter_id)
    return {"code": code, "return_url": url}
