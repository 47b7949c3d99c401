from tests import factories
from tests.commands import manage
from tests.publishing.mirror.conftest import mirror


def test_a_failed_push_and_an_unconfirmed_deploy_each_start_and_end_an_alert(
    host, repository, settings, mailoutbox, admin_client
):
    def news():
        mailoutbox.clear()
        assert manage("watch").code == 0
        (mail,) = mailoutbox
        return mail.body

    manage("publish_due")
    factories.published()
    settings.EMAIL_ENABLED, settings.ALERT_EMAIL = True, ["owner@example.com"]

    hook = repository.hook("pre-receive", "exit 1")
    mirror(result="failed")
    assert "Started: The mirror could not be pushed" in (body := news())
    assert admin_client.get(body.split()[-1].removeprefix(host.url)).status_code == 200

    hook.unlink()
    host.deploy_with(copy="exit 7")
    mirror(result="failed")
    assert "Started: The mirror's deploy is not confirmed" in (body := news())
    assert "Ended: The mirror could not be pushed" in body

    host.deploy_with()
    mirror()
    assert "Ended: The mirror's deploy is not confirmed" in news()
