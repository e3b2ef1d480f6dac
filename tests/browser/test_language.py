from playwright.sync_api import expect

from reviewer.models import ModelVersion
from reviewer.services.scoring import training
from tests.fake_llm import fake_llm
from tests.reviewer.factories import make_call, store


def test_retraining_with_an_llm(
    transactional_db, form, open_page, admin_user, assert_accessible, monkeypatch
):
    store(make_call("old", {"group_number": {"value": "AD0156", "gold": "AD0156"}}), fair=True)
    with fake_llm(lambda *_: "nonsense") as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        page = open_page(admin_user, "/admin/reviewer/modelversion/")
        page.get_by_label("The configured LLM").check()
        page.get_by_role("button", name="Retrain").click()
        page.wait_for_url("**/change/")
        training.retrain_run(ModelVersion.objects.get().pk)
    expect(page.get_by_role("region", name="Further evidence")).to_contain_text("made no sense")
    assert_accessible(page)
    page.goto("/admin/reviewer/modelversion/")
    expect(page.get_by_label("The configured LLM")).to_be_checked()
