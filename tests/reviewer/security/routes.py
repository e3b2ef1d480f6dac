"""Every route, and who may use it. A new one fails the tests until it is entered here."""

import re

from django.urls import get_resolver

ADMINS = {"admin"}
SUPERVISORS = {"supervisor", "limited supervisor", *ADMINS}
PEOPLE = {"reviewer", "limited reviewer", *SUPERVISORS}
EVERYONE = {"nobody", "ingest", "read", "erase", "metrics", *PEOPLE}

DESK_ACTIONS = (
    *("settle", "not-given", "dismiss", "escalate", "skip", "unskip", "undo"),
    *("add-row", "remove-row", "read", "next", "hold"),
    *(f"second/{action}" for action in ("settle", "not-given", "skip", "unskip", "undo")),
)
ACCOUNT_PAGES = (
    *("", "confirm/", "second-factor/", "second-factor/remove/"),
    *("recovery-codes/", "recovery-codes/new/"),
)
ADMIN_LISTS = (
    *("field", "installation", "modelversion", "user", "signongroup", "decision", "access", "alert"),
    *("form", "fieldgroup", "formrule", "duetime"),
    *("token", "vendorkey", "recordinghost", "recordingcopy", "webhook", "delivery"),
)
ADMIN_PAGES = ("", "add/", "<>/", "<>/history/", "<>/delete/", "<>/change/")
ADMIN_EXTRAS = ("field/load/", "user/<>/password/", "modelversion/retrain/")
MODEL_ACTIONS = ("progress", "activate", "retire")

PAGES = {
    **dict.fromkeys(["", "login/", "logout/", "admin/login/", "admin/logout/"], EVERYONE),
    **dict.fromkeys(["login/code/", "login/sso/", "login/sso/callback/"], EVERYONE),
    **dict.fromkeys(["api/", "api/docs", "api/openapi.json"], EVERYONE),
    **dict.fromkeys(["login/state/", "login/done/", "password/", "admin/password_change/"], PEOPLE),
    **{f"account/{page}": PEOPLE for page in ACCOUNT_PAGES},
    **dict.fromkeys(["review/", *(f"review/{action}/" for action in DESK_ACTIONS)], PEOPLE),
    **dict.fromkeys(["calls/", "calls/<>/", "calls/<>/recording/"], PEOPLE),
    **dict.fromkeys(
        ["escalations/", "export/", "dashboard/", "dashboard/report/", "recognition/"], SUPERVISORS
    ),
    **dict.fromkeys(["dashboard/rows/", "approval/", "approval/switch/"], SUPERVISORS),
    **dict.fromkeys(["approval/send-back/", "approval/send-back/count/"], SUPERVISORS),
    **dict.fromkeys(["import/", "setup/", "alerts/<>/dismiss/", "calls/<>/erase/"], ADMINS),
    **dict.fromkeys(["admin/", "admin/<>/", "admin/<>", "admin/r/<>/<>/"], ADMINS),
    **dict.fromkeys(["admin/autocomplete/", "admin/jsi18n/", "admin/password_change/done/"], ADMINS),
    **{f"admin/reviewer/{name}/{page}": ADMINS for name in ADMIN_LISTS for page in ADMIN_PAGES},
    **{f"admin/reviewer/{page}": ADMINS for page in ADMIN_EXTRAS},
    **{f"admin/reviewer/modelversion/<>/{action}/": ADMINS for action in MODEL_ACTIONS},
}
API = {
    "api/calls": {"POST": "ingest"},
    "api/calls/<>": {"GET": "read", "DELETE": "erase"},
    "api/calls/<>/gold": {"POST": "ingest"},
    "api/calls/<>/recording": {"PUT": "ingest"},
    "metrics": {"GET": "metrics"},
    "api/results": {"GET": "read"},
    "api/vapi": {"POST": "ingest"},
    "api/retell": {"POST": "ingest"},
    "api/elevenlabs": {"POST": "ingest"},
    "api/bland": {"POST": "ingest"},
}


def routes(patterns=None, prefix=""):
    """Those that Django knows, with each variable part written as `<>`."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + re.sub(r"\^?\(\?P<.*?\)|<.*?>", "<>", str(pattern.pattern)).removesuffix("$")
        yield from routes(pattern.url_patterns, route) if hasattr(pattern, "url_patterns") else [route]


def address(route, key):
    return "/admin/reviewer/" if route == "admin/<>/" else "/" + route.replace("<>", str(key))
