import httpx
import pytest
from django.core.checks import run_checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from deploy.settings.files import _private_storage
from tests.processes import ROOT


def found(**options):
    messages = run_checks(tags=["presstime"], **options)
    assert all(message.hint for message in messages)
    return [message.id.removeprefix("presstime.") for message in messages]


@pytest.mark.parametrize(
    ("name", "value", "check"),
    [
        ("SITE_URL", "blog.example.com", "E001"),
        ("SITE_URL", "https://example.com/blog", "E001"),
        ("SITE_URL", "https://example.com:port", "E001"),
        ("ADMIN_URL", "https://example.com/admin", "E001"),
        ("SUBSCRIPTIONS_URL", "letters.example.com", "E001"),
        ("TRUSTED_PROXIES", ["nginx"], "E002"),
        ("SIGNING_KEY", "a pass phrase", "E003"),
        ("TRUSTED_KEYS", ["c2hvcnQ="], "E004"),
        ("ALERT_EMAIL", ["me@example.com"], "E009"),
        ("ALERT_WEBHOOK_URL", "chat.example.com/hook", "E011"),
        ("PING_URL", "ftp://example.com", "E011"),
    ],
)
def test_a_setting_that_cannot_work_is_named_with_a_remedy(settings, name, value, check):
    assert found() == []
    setattr(settings, name, value)
    assert found() == [check]


def test_alert_addresses_are_checked(settings):
    settings.EMAIL_ENABLED, settings.ALERT_EMAIL = True, ["a@example.com;b@example.com"]
    assert found() == ["E010"]


@pytest.mark.parametrize(("sender", "said"), [("The Yard", ["E012"]), ("院子 <a@example.com>", [])])
def test_the_sender_is_checked(settings, sender, said):
    settings.EMAIL_ENABLED, settings.DEFAULT_FROM_EMAIL = True, sender
    assert found() == said


def test_shared_storage_needs_a_shared_database(settings):
    settings.STORAGE_URL = "s3://bucket"
    assert found() == (["E006"] if connection.vendor == "sqlite" else [])


def test_production_wants_https_and_a_private_data_dir(data_dir):
    data_dir.chmod(0o755)
    assert found(include_deployment_checks=True) == ["W001", "W002"]


@pytest.mark.once
def test_a_private_site_answers_at_its_own_addresses_while_readers_use_a_static_host(processes):
    site = {
        "SITE_URL": "https://blog.example.com",
        "ADMIN_URL": "http://desk.example.com",
        "SUBSCRIPTIONS_URL": "https://letters.example.com",
    }
    assert "http://desk.example.com/admin/" in processes.run("reset_admin", env=site).stdout
    login = f"{processes.serve(env=site)}/admin/login/"
    hosts = [f"{name}.example.com" for name in ("desk", "letters", "other")]
    assert [httpx.get(login, headers={"Host": h}).status_code for h in hosts] == [200, 200, 400]


def test_a_mirror_wants_an_address_for_editors(settings):
    settings.SITE_URL, settings.MIRROR_ENABLED = "https://blog.example.com", True
    assert found(include_deployment_checks=True) == ["W003"]


@pytest.mark.once
def test_the_example_settings_pass_the_deployment_checks_with_generated_keys(processes):
    site = {"ENV_FILE": str(ROOT / "deploy/env.example"), "SITE_URL": "https://blog.example.com"}
    site |= {"SECRET_KEY": "", "SIGNING_KEY": ""}
    ran = processes.run("check", "--deploy", "--fail-level", "WARNING", env=site)
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.once
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("STORAGE_URL", "s3://key:open/sesame@bucket"),
        ("DATABASE_URL", "mysql://me:sesame@127.0.0.1/blog"),
        ("DATABASE_URL", "postgres://me:sesame/x@127.0.0.1/blog"),
        ("EMAIL_URL", "smtp://me:sesame#1@127.0.0.1"),
        ("EMAIL_URL", "mail://me:sesame@127.0.0.1"),
        ("CACHE_URL", "reds://:sesame@127.0.0.1"),
        ("CACHE_URL", "memcache://127.0.0.1"),
        ("TIME_ZONE", "Beijing"),
        ("WEB_PORT", "http"),
    ],
)
def test_unreadable_settings_give_their_reason_and_no_secret(processes, name, value):
    ran = processes.run("check", env={name: value})
    assert ran.returncode == 1
    assert name in ran.stderr
    assert "sesame" not in ran.stderr
    assert "Traceback" not in ran.stderr


def test_a_storage_url_gives_each_part_of_the_bucket():
    url = "s3://key:a%2Fb+c@bucket/my/blog/?endpoint=https://s3.example.com&region=eu-1"
    assert _private_storage(url)["OPTIONS"] == {
        "bucket_name": "bucket",
        "location": "my/blog",
        "access_key": "key",
        "secret_key": "a/b+c",
        "endpoint_url": "https://s3.example.com",
        "region_name": "eu-1",
    }


@pytest.mark.parametrize("url", ["bucket", "https://bucket", "s3://", "s3://bucket?endpont=x"])
def test_a_mistyped_storage_url_is_refused(url):
    with pytest.raises(ImproperlyConfigured, match="s3://KEY"):
        _private_storage(url)
