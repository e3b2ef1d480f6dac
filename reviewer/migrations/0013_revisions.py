import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0012_leases_ahead"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="first_value",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="revised",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="decision",
            name="action",
            field=models.CharField(
                choices=[
                    ("settle", "Settled"),
                    ("dismiss", "Dismissed with the call"),
                    ("escalate", "Escalated"),
                    ("undo", "Undone"),
                    ("send_back", "Sent back to review"),
                    ("source_changed", "Reopened, because a field that it is built from changed"),
                    ("revise", "Revised by the sender"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="EarlierRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("content", models.TextField()),
                ("first_scored", models.BooleanField(default=False)),
                (
                    "call",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_revisions",
                        to="reviewer.call",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("call", "number"), name="revision_once_per_call")
                ],
            },
        ),
    ]
