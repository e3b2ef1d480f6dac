from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0006_field_ids"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="earlier_attempts",
            field=models.SmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="looserecording",
            name="earlier_attempts",
            field=models.SmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="recordingcopy",
            name="earlier_attempts",
            field=models.SmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="recordingcopy",
            name="redirected_to",
            field=models.CharField(blank=True, max_length=260),
        ),
        migrations.AddField(
            model_name="token",
            name="nonce",
            field=models.UUIDField(editable=False, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="webhook",
            name="gone_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="alert",
            name="kind",
            field=models.CharField(
                choices=[
                    ("pause", "Approval is paused"),
                    ("probation", "Calls are on probation"),
                    ("trigger", "A trigger has stopped matching"),
                    ("flag_rate", "The flag rate has jumped"),
                    ("retrain", "A retrain failed"),
                    ("outage", "A language model could not judge some fields"),
                    ("retire", "A retrain is due"),
                    ("outdated", "The model is outdated"),
                    ("retention", "Calls are past the retention period"),
                    ("undeleted", "Recordings await deletion"),
                    ("webhook_off", "A webhook was turned off"),
                    ("undelivered", "Webhook deliveries have failed"),
                    ("disk", "The disk is full, or nearly"),
                ],
                max_length=20,
            ),
        ),
        # Before this, only the outcome named the host that a redirect led to.
        migrations.RunSQL(
            "UPDATE reviewer_recordingcopy SET redirected_to = split_part(outcome, ' ', 1) "
            "WHERE outcome LIKE '% is not a listed recording host' AND split_part(outcome, ' ', 1) <> host",
            migrations.RunSQL.noop,
        ),
    ]
