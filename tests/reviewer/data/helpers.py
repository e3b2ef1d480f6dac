"""Looking at what is really stored."""

from pathlib import Path

from django.conf import settings
from django.db import connection

from reviewer.models import Call
from reviewer.services.retention import erasure
from reviewer.services.scoring import training

GOLD = {"group_number": {"value": "8D0156", "gold": "AD0156"}}


def table_texts():
    """Every row of every table in the database, whether or not a model describes it."""
    with connection.cursor() as cursor:
        return {
            table: sorted(row for (row,) in cursor.execute(f'SELECT t::text FROM "{table}" t').fetchall())
            for table in connection.introspection.table_names()
        }


def stored_files():
    return {path.name: path.read_bytes() for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()}


def erase(id):
    return erasure.call_erase(Call.objects.get(external_id=id))


def retrain(**options):
    version = training.retrain_request(**options)
    training.retrain_run(version.pk)
    version.refresh_from_db()
    return version


def in_thread(work):
    def run(*args):
        try:
            return work(*args)
        finally:
            connection.close()

    return run
