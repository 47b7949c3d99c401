import django.db.models.deletion
from django.db import migrations, models

import blog.public.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("blog", "0002_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Redirect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        help_text="For example /index.xml",
                        max_length=400,
                        unique=True,
                        verbose_name="old path",
                    ),
                ),
                (
                    "target",
                    models.CharField(
                        help_text="For example /feed.xml",
                        max_length=400,
                        validators=[blog.public.models.validate_link],
                        verbose_name="new address",
                    ),
                ),
            ],
            options={
                "verbose_name": "redirect",
                "verbose_name_plural": "redirects",
                "ordering": ["source"],
            },
        ),
        migrations.CreateModel(
            name="SiteSettings",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="Left empty, it is SITE_NAME.",
                        max_length=100,
                        verbose_name="name",
                    ),
                ),
                (
                    "description",
                    models.CharField(blank=True, max_length=300, verbose_name="description"),
                ),
                (
                    "logo",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="blog.asset",
                    ),
                ),
            ],
            options={
                "verbose_name": "site settings",
                "verbose_name_plural": "site settings",
                "default_permissions": ("change", "view"),
            },
        ),
        migrations.CreateModel(
            name="NavigationLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.CharField(max_length=60, verbose_name="label")),
                (
                    "url",
                    models.CharField(
                        max_length=400,
                        validators=[blog.public.models.validate_link],
                        verbose_name="address",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        help_text="Show it only on pages in this language, such as zh-CN.",
                        max_length=35,
                        verbose_name="language",
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=0, verbose_name="position")),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="public.sitesettings",
                    ),
                ),
            ],
            options={
                "verbose_name": "navigation link",
                "verbose_name_plural": "navigation",
                "ordering": ["position", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.AddConstraint(
            model_name="sitesettings",
            constraint=models.CheckConstraint(condition=models.Q(("id", 1)), name="one_site"),
        ),
    ]
