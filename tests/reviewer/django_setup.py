"""Starts Django on the run's throw-away data folder. Only the app's tests import this."""

import os

import django
from django.conf import settings

os.environ["DJANGO_SETTINGS_MODULE"] = "reviewer.settings"
django.setup()
settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # for speed
settings.DATABASES["default"]["CONN_MAX_AGE"] = 0  # the live server's threads must let go of the database
settings.DATABASES["default"]["OPTIONS"] = {"options": "-c autoreview.empty_logs=on"}  # between tests
