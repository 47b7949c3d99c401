import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("batches", "0001_initial"),
        ("blog", "0002_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Policy",
            fields=[
                (
                    "version",
                    models.PositiveIntegerField(
                        primary_key=True, serialize=False, verbose_name="version"
                    ),
                ),
                ("start_date", models.DateField(verbose_name="start date")),
                ("timezone", models.CharField(max_length=64, verbose_name="time zone")),
                ("weekdays", models.JSONField(help_text="Monday is 0.", verbose_name="weekdays")),
                ("times", models.JSONField(verbose_name="times")),
                ("per_time", models.PositiveSmallIntegerField(verbose_name="articles per time")),
                ("lead_minutes", models.PositiveIntegerField(verbose_name="lead time")),
                ("categories", models.JSONField(default=dict, verbose_name="category mix")),
                ("languages", models.JSONField(default=list, verbose_name="required languages")),
                ("actor", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="QueueEntry",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="queue_entry",
                        serialize=False,
                        to="blog.article",
                    ),
                ),
                ("position", models.IntegerField()),
                ("queued_at", models.DateTimeField()),
                ("failed_version", models.PositiveIntegerField(null=True)),
                ("failure", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "queue",
                "verbose_name_plural": "queue",
                "ordering": ["position", "queued_at", "article_id"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="DayRecord",
            fields=[
                ("date", models.DateField(primary_key=True, serialize=False)),
                (
                    "skipped",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("empty", "Skipped: the queue had nothing ready"),
                            ("paused", "Skipped: publishing was paused"),
                            ("missed", "Skipped: no pass fixed it in time"),
                        ],
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField()),
                (
                    "batch",
                    models.OneToOneField(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="batches.batch",
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="daily.policy",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("batch__isnull", False), ("skipped", "")),
                            models.Q(("batch", None), models.Q(("skipped", ""), _negated=True)),
                            _connector="OR",
                        ),
                        name="day_is_fixed_or_skipped",
                    )
                ],
            },
        ),
    ]
