"""Has Postgres refuse any change to the two logs."""

from django.db import migrations

# Tests must empty every table, and say so with a setting of their connection.
APPEND_ONLY = migrations.RunSQL(
    """
    CREATE FUNCTION reviewer_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only', ERRCODE = 'restrict_violation';
    END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON reviewer_decision
        FOR EACH ROW EXECUTE FUNCTION reviewer_refuse_change();
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON reviewer_access
        FOR EACH ROW EXECUTE FUNCTION reviewer_refuse_change();
    CREATE TRIGGER never_emptied BEFORE TRUNCATE ON reviewer_decision
        WHEN (current_setting('autoreview.empty_logs', true) IS DISTINCT FROM 'on')
        EXECUTE FUNCTION reviewer_refuse_change();
    CREATE TRIGGER never_emptied BEFORE TRUNCATE ON reviewer_access
        WHEN (current_setting('autoreview.empty_logs', true) IS DISTINCT FROM 'on')
        EXECUTE FUNCTION reviewer_refuse_change();
    """,
    "DROP FUNCTION reviewer_refuse_change CASCADE",
)


class Migration(migrations.Migration):
    dependencies = [("reviewer", "0001_initial")]
    operations = [APPEND_ONLY]
