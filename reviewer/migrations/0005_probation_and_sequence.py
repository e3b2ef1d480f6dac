import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

# Until now only times said what came before a pause or the end of a switch.
TIMES_TO_SEQUENCE = """
    UPDATE reviewer_pause AS pause
    SET last_call_pk = (SELECT coalesce(max(id), 0) FROM reviewer_call WHERE arrived_at <= pause.created_at);
    UPDATE reviewer_switch AS switch
    SET last_call_pk = (SELECT coalesce(max(id), 0) FROM reviewer_call WHERE arrived_at <= switch.ended_at)
    WHERE ended_at IS NOT NULL;
    UPDATE reviewer_modelversion AS model
    SET after_pause = (SELECT coalesce(max(id), 0) FROM reviewer_pause WHERE created_at < model.started_at)
"""
KEEP_WITH_PEOPLE = """
    UPDATE reviewer_item AS item SET touched = true FROM reviewer_evidence AS evidence
    WHERE item.status = 'needs_review' AND evidence.item_id = item.id
    AND strpos(evidence.content, '"held_back":"Approval is switched off"') > 0
"""
# Postgres alters no table that has checks waiting, and a restore migrates in one transaction.
CHECK_NOW = "SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED"


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0004_forms_and_revisions"),
    ]

    operations = [
        migrations.RunSQL(CHECK_NOW, migrations.RunSQL.noop),
        migrations.AlterModelOptions(
            name="pause",
            options={},
        ),
        migrations.AddField(
            model_name="call",
            name="talk",
            field=models.CharField(blank=True, editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="after_pause",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="pause",
            name="last_call_pk",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="pause",
            name="nulls",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="switch",
            name="last_call_pk",
            field=models.BigIntegerField(blank=True, null=True),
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
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="call",
            name="fairness",
            field=models.CharField(
                blank=True,
                choices=[
                    ("lottery", "Drawn by the audit lottery"),
                    ("no_approvals", "Arrived while nothing was being approved"),
                    ("imported", "Imported as a fair sample"),
                    ("probation", "Unlike the calls that certified the model"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="pause",
            name="field",
            field=models.CharField(blank=True, max_length=401),
        ),
        migrations.AlterField(
            model_name="pause",
            name="model",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewer.modelversion",
            ),
        ),
        migrations.CreateModel(
            name="Probation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("profile_json", models.JSONField()),
                ("field", models.CharField(blank=True, max_length=401)),
                ("nulls", models.BooleanField(default=False)),
                ("target", models.FloatField()),
                ("policy", models.IntegerField()),
                ("after_pause", models.BigIntegerField()),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("passed_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("profile_json", "field", "nulls", "target", "policy", "after_pause"),
                        name="probation_once",
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="item",
            name="probation",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="reviewer.probation",
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("probation__isnull", False)), fields=["probation"], name="item_probation"
            ),
        ),
        migrations.RunSQL([TIMES_TO_SEQUENCE, KEEP_WITH_PEOPLE, CHECK_NOW], migrations.RunSQL.noop),
    ]
