from reviewer.models import Access, Token
from reviewer.services.accounts import tokens

ADD = "/admin/reviewer/token/add/"


def filled_in(admin_client):
    nonce = admin_client.get(ADD).context["adminform"].form["sent_as"].value()
    return {"name": "crm", "scopes": ["read"], "sent_as": nonce}


def test_reloading_a_new_tokens_page_makes_no_second_one(admin_client):
    given = filled_in(admin_client)
    secret = admin_client.post(ADD, given).context["secret"]
    for _ in ("live", "revoked"):
        again = admin_client.post(ADD, given, follow=True).text
        assert ("already made" in again, secret in again, Token.objects.count()) == (True, False, 1)
        tokens.tokens_revoke(Token.objects.all())
    admin_client.post(ADD, filled_in(admin_client))
    assert Token.objects.count() == 2


def test_a_revoked_tokens_page_says_so_and_changes_nothing(admin_client):
    page = f"/admin/reviewer/token/{tokens.token_create('crm')[0].pk}/change/"
    assert "Revoked" not in admin_client.get(page).text
    admin_client.post(page, {"name": "billing", "scopes": Token.USUAL_SCOPES})
    assert "Changed Name. " in Access.objects.latest("pk").detail
    tokens.tokens_revoke(Token.objects.all())
    assert '<div class="readonly">Revoked</div>' in admin_client.get(page).text
    assert admin_client.post(page, {"name": "other", "scopes": ["erase"]}).status_code == 403
