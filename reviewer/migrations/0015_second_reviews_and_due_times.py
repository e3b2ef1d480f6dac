import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0014_listening_and_corrections"),
    ]

    operations = [
        migrations.CreateModel(
            name="DueTime",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "client",
                    models.CharField(
                        blank=True,
                        help_text="Its exact name. Leave it empty for all calls that no other due time covers.",
                        max_length=200,
                        unique=True,
                    ),
                ),
                (
                    "hours",
                    models.FloatField(
                        help_text="From a call's arrival, nights and weekends included. A call's own due time comes first.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(8760),
                        ],
                        verbose_name="due within (hours)",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecondReview",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.IntegerField()),
                ("drawn_at", models.DateTimeField()),
                ("first_value", models.TextField(blank=True, null=True)),
                ("first_kept", models.BooleanField()),
                ("second_value", models.TextField(blank=True, null=True)),
                ("second_kept", models.BooleanField(default=False)),
                ("agreed", models.BooleanField(blank=True, null=True)),
                ("changed_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                (
                    "skipped_by",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), blank=True, default=list, size=None
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="call",
            name="default_due_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="installation",
            name="second_review_rate",
            field=models.FloatField(
                default=0.02,
                help_text="The share of reviewers' decisions that a colleague makes again, without seeing them.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="agreed",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="changed_by_other",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="compared",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="delay_s",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="let_through",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="review_delay_s",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="reviewed",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadow_correction_errors",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadow_errors",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadow_null_errors",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadowed",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadowed_corrections",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tally",
            name="shadowed_nulls",
            field=models.IntegerField(default=0),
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
                    ("overdue", "Values are overdue"),
                    ("reviewer", "A reviewer approves what others correct"),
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
        migrations.AlterField(
            model_name="decision",
            name="action",
            field=models.CharField(
                choices=[
                    ("settle", "Settled"),
                    ("dismiss", "Dismissed with the call"),
                    ("escalate", "Escalated"),
                    ("dispute", "Disputed"),
                    ("undo", "Undone"),
                    ("send_back", "Sent back to review"),
                    ("source_changed", "Reopened, because a field that it is built from changed"),
                    ("revise", "Revised by the sender"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="tally",
            name="by",
            field=models.CharField(
                choices=[
                    ("total", "Total"),
                    ("field", "Field"),
                    ("payer", "Payer"),
                    ("reviewer", "Reviewer"),
                    ("agreement", "Agreement"),
                    ("delay", "Delay"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="token",
            name="scopes",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    choices=[
                        ("ingest", "Ingest: send calls, recordings and gold values"),
                        ("read", "Read: fetch results"),
                        ("erase", "Erase: delete calls for good"),
                        ("metrics", "Metrics: read the counts at /metrics"),
                    ],
                    max_length=20,
                ),
                size=None,
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False), ("status__in", ("pending", "needs_review"))),
                fields=["due_at", "client"],
                name="item_due",
            ),
        ),
        migrations.AddField(
            model_name="secondreview",
            name="call",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="reviewer.call"
            ),
        ),
        migrations.AddField(
            model_name="secondreview",
            name="first_user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="secondreview",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="second_reviews", to="reviewer.item"
            ),
        ),
        migrations.AddField(
            model_name="secondreview",
            name="leased_to",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="secondreview",
            name="second_user",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="secondreview",
            index=models.Index(
                condition=models.Q(("agreed", None)), fields=["drawn_at"], name="second_review_open"
            ),
        ),
        # Has every day recounted, with the new counts.
        migrations.RunSQL("UPDATE reviewer_tallymark SET time_zone = ''", migrations.RunSQL.noop),
    ]
