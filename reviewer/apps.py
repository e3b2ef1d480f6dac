from django.apps import AppConfig


class ReviewerConfig(AppConfig):
    name = "reviewer"
    verbose_name = "Auto Review"
    default_auto_field = "django.db.models.BigAutoField"
