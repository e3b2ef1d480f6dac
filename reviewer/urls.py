from django.contrib import admin
from django.urls import path

from reviewer.views import accounts

urlpatterns = [
    path("login/", accounts.login, name="login"),
    path("logout/", accounts.logout, name="logout"),
    path("password/", accounts.password_change, name="password_change"),
    path("admin/", admin.site.urls),
]
