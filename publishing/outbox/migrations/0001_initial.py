import django.db.models.deletion
from django.db import migrations, models

import publishing.outbox.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("blog", "0002_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="SignUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=publishing.outbox.models.new_token, max_length=32, unique=True
                    ),
                ),
                ("subscriber_id", models.UUIDField(db_index=True)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("language", models.CharField(blank=True, max_length=35)),
                ("client", models.CharField(max_length=32)),
                ("created_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Subscriber",
            fields=[
                ("id", models.UUIDField(editable=False, primary_key=True, serialize=False)),
                ("email", models.EmailField(max_length=254, verbose_name="email address")),
                ("language", models.CharField(blank=True, max_length=35, verbose_name="language")),
                ("confirmed_at", models.DateTimeField(verbose_name="confirmed at")),
                (
                    "token",
                    models.CharField(
                        default=publishing.outbox.models.new_token,
                        editable=False,
                        max_length=32,
                        unique=True,
                    ),
                ),
            ],
            options={
                "verbose_name": "subscriber",
                "verbose_name_plural": "subscribers",
                "default_permissions": ("view", "delete"),
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.UUIDField(editable=False, unique=True, verbose_name="id")),
                ("version", models.PositiveIntegerField(verbose_name="version")),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("published", "Published"),
                            ("updated", "Updated"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=10,
                        verbose_name="change",
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("check", "Site check"),
                            ("purge", "CDN purge"),
                            ("mirror", "Mirror"),
                            ("webhook", "Webhook"),
                            ("newsletter", "Newsletter"),
                            ("mail", "Mail"),
                        ],
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                (
                    "recipient",
                    models.CharField(blank=True, max_length=36, verbose_name="recipient"),
                ),
                ("slug", models.CharField(blank=True, max_length=200, verbose_name="slug")),
                ("plan", models.CharField(blank=True, max_length=120, verbose_name="batch")),
                ("payload", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(verbose_name="changed at")),
                ("news_at", models.DateTimeField(null=True)),
                ("may_repeat", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("confirmed", "Confirmed"),
                            ("failed", "Failed"),
                            ("unknown", "Unknown"),
                            ("late", "Waiting for a person"),
                            ("dropped", "Dropped"),
                        ],
                        default="pending",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("detail", models.TextField(blank=True, verbose_name="detail")),
                ("attempts", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                ("first_tried_at", models.DateTimeField(null=True, verbose_name="first attempt")),
                ("due_at", models.DateTimeField(verbose_name="next attempt")),
                ("claim", models.CharField(blank=True, max_length=32)),
                ("settled_at", models.DateTimeField(null=True, verbose_name="settled at")),
                (
                    "article",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="blog.article",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
                "default_permissions": ("view", "change"),
                "indexes": [
                    models.Index(fields=["state", "kind", "due_at"], name="delivery_queue"),
                    models.Index(fields=["article", "kind", "version"], name="delivery_by_article"),
                ],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            (
                                "state__in",
                                ["pending", "confirmed", "failed", "unknown", "late", "dropped"],
                            )
                        ),
                        name="delivery_state",
                    )
                ],
            },
        ),
    ]
