"""Django's settings, made from `runtime.environment`. Importing this starts nothing and writes nothing."""

from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url
import django_stubs_ext
from django.utils.functional import lazy

from reviewer.runtime import storage
from reviewer.runtime.environment import Preferences, SingleSignOn
from reviewer.runtime.home import Home

django_stubs_ext.monkeypatch()  # lets annotations such as ModelAdmin[User] be evaluated

HOME = Home.from_environment()
DEMO = HOME.is_demo
_addresses, _preferences = HOME.addresses, Preferences()
# Where people reach the app. It decides the accepted host name, the TLS rules and the links in email.
PUBLIC_URL = _addresses.public_url

# A checkout has templates/ and static/ beside this package; the wheel has them inside it.
_PACKAGE = Path(__file__).parent
_PAGES = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = _preferences.secret_key or lazy(cache(HOME.secret_key), str)()

INSTALLED_APPS = [
    "reviewer",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "axes",
    "django_htmx",
    "ninja",  # so that the API's reference page loads its scripts from here, not from a CDN
    "template_partials",
]
MIDDLEWARE = [
    "reviewer.runtime.middleware.security_headers",
    "reviewer.runtime.middleware.health_check",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewer.runtime.middleware.api_errors",
    "reviewer.views.roles.Gate",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
    "reviewer.runtime.limits.request_limits",
]
ROOT_URLCONF = "reviewer.urls"
WSGI_APPLICATION = "reviewer.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PAGES / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
TIME_ZONE = _preferences.time_zone
USE_I18N = False
FORMAT_MODULE_PATH = "reviewer.locale"

# Storage

_database = (
    dj_database_url.parse(_addresses.database_url)
    if _addresses.database_url
    else {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": str(HOME.sockets),
        "PORT": 5432,
        "NAME": "autoreview",
        "USER": "autoreview",
    }
)
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = _addresses.redis_url or f"unix://{HOME.sockets}/valkey.sock"
TRAIN_TIMEOUT_S = _preferences.train_timeout_s
RQ_QUEUES: dict[str, dict[str, Any]] = {
    "score": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": 600},
    "train": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": TRAIN_TIMEOUT_S},
    "listen": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": 3600},  # its first job may download the speech model
    "deliver": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": 600},
}
RQ = {"DEFAULT_RESULT_TTL": 0}

STORAGES = {
    "default": storage.from_environment(HOME),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = HOME.recordings
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 250  # each may hold a descriptor, and a process often has 1,024

STATIC_URL = "/static/"
STATICFILES_DIRS = [_PAGES / "static"]
WHITENOISE_USE_FINDERS = True  # served from the installed packages, so there is no collectstatic step

# Access

AUTH_USER_MODEL = "reviewer.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = "/review/"
LOGOUT_REDIRECT_URL = "/login/"

# A stored session lasts this long from its last write, which `runtime.idle` makes while a person is active.
SESSION_COOKIE_AGE = 60 * _preferences.idle_minutes
SESSION_EXPIRE_AT_BROWSER_CLOSE = True

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "reviewer.services.accounts.backend.AccountBackend",
]
ACCOUNT_ADAPTER = "reviewer.views.accounts.adapters.AccountAdapter"
ACCOUNT_AUTHENTICATED_LOGIN_REDIRECTS = False  # the login page is also for changing accounts
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_RATE_LIMITS = False  # they count by address, and in each process apart; the lock-out does neither
ACCOUNT_REAUTHENTICATION_METHODS = ["password"]
ACCOUNT_REAUTHENTICATION_TIMEOUT = 600
ACCOUNT_SESSION_REMEMBER = False
MFA_RECOVERY_CODES_SHOW_ONCE = True
MFA_TOTP_ISSUER = "Auto Review"
MFA_TOTP_TOLERANCE = 1
SINGLE_SIGN_ON = SingleSignOn.model_construct() if DEMO else SingleSignOn()
SOCIALACCOUNT_ADAPTER = "reviewer.views.accounts.single_sign_on.SignOnAdapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10
KNOWN_BROWSER_COOKIE_NAME = "demo-known-browser" if DEMO else "known-browser"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_PARAMETERS = "reviewer.services.accounts.logins.counted_by"
AXES_USERNAME_CALLABLE = "reviewer.services.accounts.logins.counted_name"
AXES_DISABLE_ACCESS_LOG = True  # ours is append-only
AXES_ENABLE_ADMIN = False

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(_host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
if DEMO:  # cookies ignore ports, so the demo would log people out of an installation on the same host
    SESSION_COOKIE_NAME = "demo-sessionid"

# Email: none is sent until a server is named, as smtp://USER:PASSWORD@HOST:587 or smtps://…

_smtp = urlsplit(_addresses.smtp_url)
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if _smtp.hostname else 'dummy'}.EmailBackend"
EMAIL_HOST = _smtp.hostname or ""
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_USE_TLS = not EMAIL_USE_SSL and EMAIL_HOST not in ("localhost", "127.0.0.1", "::1")
EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
EMAIL_HOST_USER = unquote(_smtp.username or "")
EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = _preferences.email_from or f"autoreview@{_host or 'localhost'}"

LOGGING_CONFIG = "reviewer.runtime.logs.configure"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": "reviewer.runtime.logs.SafeFormatter",
            "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "axes": {"level": "ERROR"}},
}
