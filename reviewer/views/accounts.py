"""Logging in and out. There is no sign-up: admins make accounts."""

from django.contrib.auth import views
from django.contrib.messages.views import SuccessMessageMixin

login = views.LoginView.as_view(template_name="reviewer/login.html")
logout = views.LogoutView.as_view()


class PasswordChange(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "reviewer/password.html"
    success_url = "/review/"
    success_message = "Your password is changed."


password_change = PasswordChange.as_view()
