"""Forms with their groups and rules, revisions, expected and proposed values, and each model's policy."""

import django.db.models.deletion
from django.db import migrations, models

import reviewer.models.forms
import reviewer.models.versions


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0003_stored_verdict"),
    ]

    operations = [
        migrations.CreateModel(
            name="Form",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.RunSQL("INSERT INTO reviewer_form VALUES ('default')", migrations.RunSQL.noop),
        migrations.CreateModel(
            name="FormRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "expression",
                    models.TextField(help_text="What must hold, such as claims.paid <= claims.allowed."),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="call",
            name="revision",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="item",
            name="definition",
            field=models.CharField(default="", max_length=200),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="item",
            name="expected",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="proposal",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="row",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="policy",
            field=models.IntegerField(default=reviewer.models.versions.current_policy),
        ),
        migrations.AlterField(
            model_name="alert",
            name="kind",
            field=models.CharField(
                choices=[
                    ("pause", "Approval is paused"),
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
            model_name="field",
            name="name",
            field=models.CharField(help_text="As the bot sends it.", max_length=200),
        ),
        migrations.CreateModel(
            name="FieldGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "key",
                    models.CharField(
                        blank=True,
                        help_text="The field that names a row, such as date_of_service.",
                        max_length=200,
                    ),
                ),
                (
                    "form",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="groups",
                        to="reviewer.form",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="call",
            name="form",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                default="default",
                on_delete=django.db.models.deletion.SET_DEFAULT,
                related_name="+",
                to="reviewer.form",
            ),
        ),
        migrations.AddField(
            model_name="field",
            name="form",
            field=models.ForeignKey(
                db_index=False,
                default="default",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="fields",
                to="reviewer.form",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="form",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                default="default",
                on_delete=django.db.models.deletion.SET_DEFAULT,
                related_name="+",
                to="reviewer.form",
            ),
        ),
        migrations.AddConstraint(
            model_name="field",
            constraint=models.UniqueConstraint(fields=("form", "name"), name="field_once_per_form"),
        ),
        migrations.AddField(
            model_name="formrule",
            name="form",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rules", to="reviewer.form"
            ),
        ),
        migrations.AddConstraint(
            model_name="fieldgroup",
            constraint=models.UniqueConstraint(fields=("form", "name"), name="group_once_per_form"),
        ),
        migrations.AlterField(
            model_name="field",
            name="kind",
            field=models.CharField(choices=reviewer.models.forms.kind_choices, max_length=20),
        ),
        # It rewrites the table once, where an UPDATE would leave a dead copy of every row.
        migrations.RunSQL(
            "ALTER TABLE reviewer_item ALTER definition TYPE varchar(200) USING field, "
            "ALTER proposal TYPE text USING suggestion",
            migrations.RunSQL.noop,
        ),
        migrations.RunSQL("UPDATE reviewer_modelversion SET policy = 1", migrations.RunSQL.noop),
    ]
