from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.core import checks

from reviewer.runtime.checks import check_bucket, check_openmp


class ReviewerConfig(AppConfig):
    name = "reviewer"
    verbose_name = "Auto Review"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from reviewer.runtime.idle import stamp

        user_logged_in.connect(stamp)
        checks.register(check_openmp)
        checks.register(check_bucket, deploy=True)
