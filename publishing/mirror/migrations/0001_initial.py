import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="HostedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("confirmed", models.CharField(blank=True, max_length=64)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Mirror",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.PositiveBigIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("deploying_until", models.DateTimeField(null=True)),
                ("state", models.CharField(blank=True, max_length=64)),
                ("retry_at", models.DateTimeField(null=True)),
                ("remote", models.CharField(blank=True, max_length=64)),
                ("tip", models.CharField(blank=True, max_length=64)),
                (
                    "adopt",
                    models.CharField(
                        blank=True,
                        choices=[("", "None"), ("own", "Own"), ("any", "Any")],
                        max_length=3,
                    ),
                ),
                ("adopted_artifact", models.CharField(blank=True, max_length=64)),
                ("trouble", models.CharField(blank=True, max_length=10)),
                ("trouble_detail", models.TextField(blank=True)),
                ("trouble_since", models.DateTimeField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("state", models.CharField(max_length=64)),
                ("planned_at", models.DateTimeField(verbose_name="planned")),
                ("ended_at", models.DateTimeField(null=True, verbose_name="ended")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Under way"),
                            ("failed", "Failed, to be retried"),
                            ("stopped", "Stopped"),
                            ("superseded", "Superseded"),
                            ("confirmed", "Confirmed on the site"),
                        ],
                        default="running",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("planned", "Planned"),
                            ("claimed", "Claimed"),
                            ("built", "Built"),
                            ("verified", "Verified"),
                            ("committed", "Committed"),
                            ("pushed", "Pushed"),
                            ("deployed", "Deployed"),
                            ("confirmed", "Confirmed"),
                        ],
                        default="planned",
                        max_length=10,
                        verbose_name="last proven stage",
                    ),
                ),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                (
                    "artifact",
                    models.CharField(
                        blank=True, db_index=True, max_length=64, verbose_name="artifact"
                    ),
                ),
                ("parent", models.CharField(blank=True, max_length=64)),
                ("commit", models.CharField(blank=True, max_length=64, verbose_name="commit")),
                ("deploy_in_doubt", models.BooleanField(default=False)),
            ],
            options={
                "verbose_name": "mirror run",
                "verbose_name_plural": "mirror runs",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("planned", "Planned"),
                            ("claimed", "Claimed"),
                            ("built", "Built"),
                            ("verified", "Verified"),
                            ("committed", "Committed"),
                            ("pushed", "Pushed"),
                            ("deployed", "Deployed"),
                            ("confirmed", "Confirmed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("proven", models.BooleanField()),
                ("times", models.PositiveIntegerField(default=1)),
                ("at", models.DateTimeField()),
                ("generation", models.PositiveBigIntegerField()),
                ("evidence", models.JSONField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="mirror.run",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("run", "stage", "proven"), name="mirror_step_once"
                    )
                ],
            },
        ),
    ]
