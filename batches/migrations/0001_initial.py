import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("blog", "0002_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.CharField(
                        max_length=120, primary_key=True, serialize=False, verbose_name="batch"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64, verbose_name="fingerprint")),
                ("import_fingerprint", models.CharField(max_length=64)),
                ("signature", models.CharField(blank=True, max_length=200)),
                ("countersignature", models.CharField(blank=True, max_length=200)),
                ("deployed_at", models.DateTimeField(null=True, verbose_name="deployed")),
                ("timezone", models.CharField(max_length=64, verbose_name="time zone")),
                ("times", models.JSONField(default=list, verbose_name="times")),
                ("plan", models.JSONField()),
                ("size", models.PositiveIntegerField(verbose_name="articles")),
                ("sources", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("discarded_at", models.DateTimeField(null=True, verbose_name="discarded")),
            ],
            options={
                "verbose_name": "batch",
                "verbose_name_plural": "batches",
                "default_permissions": ("add", "view"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("countersignature", ""), ("deployed_at", None), ("signature", "")
                            ),
                            models.Q(
                                models.Q(("signature", ""), _negated=True),
                                models.Q(("countersignature", ""), _negated=True),
                                models.Q(("deployed_at", None), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="batch_is_sealed_whole",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ClosedGap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.CharField(max_length=500, verbose_name="reason")),
                ("actor", models.CharField(max_length=200)),
                ("at", models.DateTimeField()),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="blog.article",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="closed_gaps",
                        to="batches.batch",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("batch", "article"), name="gap_closed_once")
                ],
            },
        ),
    ]
