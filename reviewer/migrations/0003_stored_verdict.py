"""Renames a class. Its table keeps its name, which backups and queries know."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviewer", "0002_append_only")]
    operations = [
        migrations.AlterModelTable("Evidence", "reviewer_evidence"),
        migrations.RenameModel("Evidence", "StoredVerdict"),
        migrations.AlterModelOptions("StoredVerdict", {}),
    ]
