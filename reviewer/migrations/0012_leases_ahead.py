import django.contrib.postgres.indexes
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0011_more_platforms"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="leased_ahead",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Upper("external_id"), "text_pattern_ops"
                ),
                name="call_id_in_any_case",
            ),
        ),
    ]
