from django.db import migrations

from reviewer import schema


class Migration(migrations.Migration):
    dependencies = [("reviewer", "0001_initial")]
    operations = [schema.APPEND_ONLY]
