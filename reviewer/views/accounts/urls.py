"""allauth finds its pages by the names that begin with `account_` and `mfa_`. It has no others here."""

from django.urls import path

from reviewer.views.accounts import logins, passwords, second_factor, single_sign_on

urlpatterns = [
    path("login/", logins.login, name="account_login"),
    path("login/code/", second_factor.login_code, name="mfa_authenticate"),
    path("login/sso/", single_sign_on.begin, name="sign_on"),
    path("login/sso/callback/", single_sign_on.callback, name="sign_on_callback"),
    path("login/state/", logins.login_state, name="login_state"),
    path("login/done/", logins.login_done, name="login_done"),
    path("logout/", logins.logout, name="logout"),
    path("password/", passwords.change, name="password_change"),
    path("account/", second_factor.account, name="mfa_index"),
    path("account/confirm/", passwords.confirm, name="account_reauthenticate"),
    path("account/second-factor/", second_factor.enrol, name="mfa_activate_totp"),
    path("account/second-factor/remove/", second_factor.remove, name="mfa_deactivate_totp"),
    path("account/recovery-codes/", second_factor.recovery_codes, name="mfa_view_recovery_codes"),
    path("account/recovery-codes/new/", second_factor.new_recovery_codes, name="mfa_generate_recovery_codes"),
    # In place of the admin site's own, so that the second factor, the lock-out and the log hold for everyone.
    path("admin/login/", logins.login),
    path("admin/logout/", logins.logout),
    path("admin/password_change/", passwords.change),
]
