"""CSV and Excel files: values with a row for each call or field, and transcripts with a row for each turn."""
