from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0009_trace_stored_calls"),
    ]

    operations = [
        migrations.AlterField(
            model_name="field",
            name="optional",
            field=models.BooleanField(
                default=False, help_text="A null that was never asked for or said is settled without review."
            ),
        ),
    ]
