from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviewer", "0005_probation_and_sequence")]

    operations = [
        migrations.RenameField("item", "definition", "field_id"),
        migrations.AlterField("item", "field_id", models.CharField(max_length=261)),
        migrations.AddField("item", "added", models.BooleanField(default=False)),
        migrations.RemoveIndex("item", "item_queue_field"),
        migrations.AddIndex(
            "item",
            models.Index(
                condition=models.Q(("escalated_at", None), ("status", "needs_review")),
                fields=["field_id", "-priority", "due_at", "call_id", "id"],
                name="item_queue_field",
            ),
        ),
        migrations.AlterField("switch", "key", models.CharField(blank=True, max_length=261)),
        migrations.AlterField("alert", "subject", models.CharField(blank=True, max_length=261)),
        migrations.AddField("tally", "approved_nulls", models.IntegerField(default=0)),
        migrations.AddField("tally", "audited_nulls", models.IntegerField(default=0)),
        migrations.AddField("tally", "null_errors", models.IntegerField(default=0)),
    ]
