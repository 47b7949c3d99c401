import uuid

import django.db.models.deletion
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import blog.models.publication


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Article",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("post", "Post"), ("page", "Page")],
                        default="post",
                        max_length=4,
                        verbose_name="kind",
                    ),
                ),
                ("slug", models.CharField(max_length=200, verbose_name="slug")),
                ("language", models.CharField(max_length=35, verbose_name="language")),
                (
                    "translation_group",
                    models.CharField(blank=True, max_length=200, verbose_name="translation group"),
                ),
                ("title", models.CharField(max_length=300, verbose_name="title")),
                ("summary", models.TextField(blank=True, verbose_name="summary")),
                ("byline", models.CharField(blank=True, max_length=500, verbose_name="byline")),
                ("body", models.TextField(blank=True, verbose_name="body")),
                ("category", models.CharField(blank=True, max_length=100, verbose_name="category")),
                ("tags", models.JSONField(blank=True, default=list, verbose_name="tags")),
                ("cover", models.CharField(blank=True, max_length=80, verbose_name="cover")),
                ("cover_alt", models.TextField(blank=True, verbose_name="cover description")),
                ("cover_prompt", models.TextField(blank=True, verbose_name="cover prompt")),
                (
                    "references",
                    models.JSONField(blank=True, default=list, verbose_name="references"),
                ),
                (
                    "aliases",
                    models.JSONField(blank=True, default=list, verbose_name="old addresses"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("DRAFT", "Draft"),
                            ("SCHEDULED", "Scheduled"),
                            ("PUBLISHED", "Published"),
                            ("WITHDRAWN", "Withdrawn"),
                        ],
                        default="DRAFT",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, verbose_name="version")),
                ("approved_fingerprint", models.CharField(blank=True, max_length=80)),
                (
                    "review",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not in review"),
                            ("submitted", "Awaiting review"),
                            ("sent_back", "Sent back"),
                            ("returned", "Returned by the publisher"),
                        ],
                        max_length=16,
                        verbose_name="review",
                    ),
                ),
                ("review_note", models.TextField(blank=True, verbose_name="note")),
                (
                    "scheduled_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="scheduled for"),
                ),
                (
                    "published_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="published"),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("trashed_at", models.DateTimeField(blank=True, null=True, verbose_name="trashed")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("updated_at", models.DateTimeField(verbose_name="changed")),
                (
                    "last_writer",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "article",
                "verbose_name_plural": "articles",
                "permissions": [
                    ("change_any_article", "Can change other people's articles"),
                    ("approve_article", "Can approve articles"),
                    ("schedule_article", "Can schedule, publish and withdraw articles"),
                ],
                "default_permissions": ("add", "change", "view"),
            },
        ),
        migrations.CreateModel(
            name="Asset",
            fields=[
                ("name", models.CharField(max_length=80, primary_key=True, serialize=False)),
                ("content_type", models.CharField(max_length=100)),
                ("size", models.PositiveBigIntegerField()),
                ("width", models.PositiveIntegerField(null=True)),
                ("height", models.PositiveIntegerField(null=True)),
                ("renditions", models.JSONField(default=list)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ContentToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(max_length=32)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                (
                    "article",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="publication",
                        serialize=False,
                        to="blog.article",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("fingerprint", models.CharField(max_length=80)),
                ("published_at", models.DateTimeField()),
                ("modified_at", models.DateTimeField()),
                ("kind", models.CharField(max_length=4)),
                ("slug", models.CharField(max_length=200)),
                ("language", models.CharField(max_length=35)),
                ("translation_group", models.CharField(blank=True, max_length=200)),
                ("title", models.CharField(max_length=300)),
                ("byline", models.CharField(blank=True, max_length=500)),
                ("category", models.CharField(blank=True, max_length=100)),
                ("words", models.PositiveIntegerField(default=0)),
                ("summary", models.TextField(blank=True)),
                ("excerpt", models.TextField(blank=True)),
                ("cover", models.JSONField(default=dict)),
                ("tags", models.JSONField(default=list)),
                ("references", models.JSONField(default=list)),
                ("outline", models.JSONField(default=list)),
                ("html", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Address",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=400, unique=True)),
                ("public", models.BooleanField(default=False)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="addresses",
                        to="blog.article",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("at", models.DateTimeField(verbose_name="time")),
                ("action", models.CharField(max_length=40, verbose_name="action")),
                ("result", models.CharField(default="ok", max_length=40, verbose_name="result")),
                ("actor", models.CharField(max_length=200, verbose_name="actor")),
                ("run", models.CharField(blank=True, max_length=40, verbose_name="run")),
                ("slug", models.CharField(blank=True, max_length=200, verbose_name="slug")),
                ("plan", models.CharField(blank=True, max_length=120, verbose_name="batch")),
                ("expected_version", models.PositiveIntegerField(null=True)),
                ("version", models.PositiveIntegerField(null=True, verbose_name="version")),
                ("planned_at", models.DateTimeField(null=True, verbose_name="planned time")),
                ("fingerprint", models.CharField(blank=True, max_length=80)),
                ("details", models.JSONField(default=dict)),
                (
                    "article",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="events",
                        to="blog.article",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "audit event",
                "verbose_name_plural": "audit trail",
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("post", "Post"), ("page", "Page")],
                        default="post",
                        max_length=4,
                        verbose_name="kind",
                    ),
                ),
                ("slug", models.CharField(max_length=200, verbose_name="slug")),
                ("language", models.CharField(max_length=35, verbose_name="language")),
                (
                    "translation_group",
                    models.CharField(blank=True, max_length=200, verbose_name="translation group"),
                ),
                ("title", models.CharField(max_length=300, verbose_name="title")),
                ("summary", models.TextField(blank=True, verbose_name="summary")),
                ("byline", models.CharField(blank=True, max_length=500, verbose_name="byline")),
                ("body", models.TextField(blank=True, verbose_name="body")),
                ("category", models.CharField(blank=True, max_length=100, verbose_name="category")),
                ("tags", models.JSONField(blank=True, default=list, verbose_name="tags")),
                ("cover", models.CharField(blank=True, max_length=80, verbose_name="cover")),
                ("cover_alt", models.TextField(blank=True, verbose_name="cover description")),
                ("cover_prompt", models.TextField(blank=True, verbose_name="cover prompt")),
                (
                    "references",
                    models.JSONField(blank=True, default=list, verbose_name="references"),
                ),
                (
                    "aliases",
                    models.JSONField(blank=True, default=list, verbose_name="old addresses"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("DRAFT", "Draft"),
                            ("SCHEDULED", "Scheduled"),
                            ("PUBLISHED", "Published"),
                            ("WITHDRAWN", "Withdrawn"),
                        ],
                        default="DRAFT",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1, verbose_name="version")),
                ("approved_fingerprint", models.CharField(blank=True, max_length=80)),
                (
                    "review",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Not in review"),
                            ("submitted", "Awaiting review"),
                            ("sent_back", "Sent back"),
                            ("returned", "Returned by the publisher"),
                        ],
                        max_length=16,
                        verbose_name="review",
                    ),
                ),
                ("review_note", models.TextField(blank=True, verbose_name="note")),
                (
                    "scheduled_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="scheduled for"),
                ),
                (
                    "published_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="published"),
                ),
                ("expires_at", models.DateTimeField(blank=True, null=True, verbose_name="expires")),
                ("trashed_at", models.DateTimeField(blank=True, null=True, verbose_name="trashed")),
                ("created_at", models.DateTimeField(verbose_name="created")),
                ("updated_at", models.DateTimeField(verbose_name="changed")),
                ("history_user_id", models.IntegerField(null=True)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(
                        choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1
                    ),
                ),
                (
                    "last_writer",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "historical article",
                "verbose_name_plural": "historical articles",
                "ordering": ["-version"],
                "get_latest_by": ("history_date", "history_id"),
                "default_permissions": (),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("plan", models.CharField(max_length=120)),
                ("slug", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField()),
                ("fingerprint", models.CharField(max_length=80)),
                ("due_at", models.DateTimeField()),
                ("rules", models.JSONField()),
                ("group", models.CharField(blank=True, max_length=200)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "Waiting"),
                            ("published", "Published"),
                            ("published_by_hand", "Published by hand"),
                            ("amended", "Amended"),
                            ("moved", "Moved"),
                            ("cancelled", "Cancelled"),
                            ("replaced", "Replaced"),
                            ("returned", "Returned"),
                            ("skipped", "Skipped"),
                            ("expired", "Expired"),
                        ],
                        max_length=20,
                    ),
                ),
                ("closed_at", models.DateTimeField(null=True)),
                ("reasons", models.JSONField(default=list)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="slots",
                        to="blog.article",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="blog.auditevent",
                    ),
                ),
                (
                    "predecessor",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="successor",
                        to="blog.slot",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="WriteReceipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("write_id", models.CharField(max_length=100)),
                ("action", models.CharField(max_length=40)),
                ("digest", models.CharField(max_length=64)),
                ("results", models.JSONField()),
                ("created_at", models.DateTimeField(db_index=True)),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("slug", models.CharField(max_length=200)),
                ("name", models.CharField(max_length=100)),
                ("published_at", models.DateTimeField()),
                ("post_slug", models.CharField(max_length=200)),
                (
                    "publication",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topics",
                        to="blog.publication",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("terms", blog.models.publication.TermsField()),
                (
                    "publication",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="search_entry",
                        to="blog.publication",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PublishedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("content_type", models.CharField(max_length=100)),
                (
                    "publication",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="blog.publication",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(fields=["published_at", "slug"], name="publication_by_date"),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(
                fields=["language", "published_at", "slug"], name="publication_by_language"
            ),
        ),
        migrations.AddIndex(
            model_name="publication",
            index=models.Index(fields=["translation_group"], name="publication_by_group"),
        ),
        migrations.AddConstraint(
            model_name="publication",
            constraint=models.UniqueConstraint(fields=("slug",), name="publication_slug_once"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["slug"], name="article_slug"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("review", "returned")),
                fields=["updated_at"],
                name="article_returned",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["-updated_at", "-id"], name="article_recent"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["status", "-updated_at", "-id"], name="article_by_status"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["owner", "-updated_at", "-id"], name="article_by_owner"),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("trashed_at__isnull", False)),
                fields=["-updated_at", "-id"],
                name="article_in_trash",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("scheduled_at__isnull", False)),
                fields=["scheduled_at", "id"],
                name="article_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("review", ""), _negated=True),
                fields=["review"],
                name="article_in_review",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["expires_at"],
                name="article_expiring",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status__in", ["DRAFT", "SCHEDULED", "PUBLISHED", "WITHDRAWN"])
                ),
                name="article_known_status",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind__in", ["post", "page"])), name="article_known_kind"
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "DRAFT"), _negated=True),
                    models.Q(("published_at", None), ("scheduled_at", None)),
                    _connector="OR",
                ),
                name="article_draft_has_no_times",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "SCHEDULED"), _negated=True),
                    models.Q(
                        models.Q(("scheduled_at", None), _negated=True), ("published_at", None)
                    ),
                    _connector="OR",
                ),
                name="article_scheduled_has_its_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("status__in", ["DRAFT", "SCHEDULED"]),
                    models.Q(("published_at", None), _negated=True),
                    _connector="OR",
                ),
                name="article_once_public_has_its_date",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("scheduled_at", None),
                    models.Q(("approved_fingerprint", ""), _negated=True),
                    _connector="OR",
                ),
                name="article_waits_approved",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("trashed_at", None),
                    models.Q(
                        ("scheduled_at", None), models.Q(("status", "PUBLISHED"), _negated=True)
                    ),
                    _connector="OR",
                ),
                name="article_in_trash_is_idle",
            ),
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("trashed_at", None), models.Q(("translation_group", ""), _negated=True)
                ),
                fields=("translation_group", "language"),
                name="article_one_per_language_in_group",
            ),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["slug"], name="audit_slug"),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                condition=models.Q(("plan", ""), _negated=True), fields=["plan"], name="audit_plan"
            ),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(
                condition=models.Q(("run", ""), _negated=True), fields=["run"], name="audit_run"
            ),
        ),
        migrations.AddConstraint(
            model_name="auditevent",
            constraint=models.UniqueConstraint(
                fields=("article", "version"), name="audit_once_per_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                fields=("id", "version"), name="revision_once_per_version"
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("closed_at", None)),
                fields=["due_at", "slug"],
                name="slot_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(fields=["due_at"], name="slot_due"),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(fields=["plan", "group"], name="slot_plan"),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)),
                fields=("article",),
                name="slot_one_open_per_article",
            ),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("closed_at", None), ("outcome", "")),
                    models.Q(
                        models.Q(("closed_at", None), _negated=True),
                        models.Q(("outcome", ""), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="slot_ends_with_an_outcome",
            ),
        ),
        migrations.AddConstraint(
            model_name="writereceipt",
            constraint=models.UniqueConstraint(fields=("author", "write_id"), name="receipt_once"),
        ),
        migrations.AddIndex(
            model_name="topic",
            index=models.Index(
                fields=["kind", "slug", "published_at", "post_slug"], name="topic_posts"
            ),
        ),
        migrations.AddIndex(
            model_name="publishedfile",
            index=models.Index(fields=["name"], name="published_file_name"),
        ),
    ]
