from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("job", models.CharField(max_length=40, primary_key=True, serialize=False)),
                ("run", models.CharField(blank=True, max_length=40)),
                ("finished_at", models.DateTimeField()),
                ("duration", models.FloatField(help_text="In seconds.")),
                ("exit_code", models.PositiveSmallIntegerField()),
                ("failures", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                (
                    "skew",
                    models.FloatField(
                        help_text="Seconds that the host was ahead of the database.", null=True
                    ),
                ),
                ("stopped_batches", models.JSONField(default=dict, help_text="Why, by batch id.")),
                ("published_total", models.PositiveBigIntegerField(default=0)),
                ("returns_total", models.PositiveBigIntegerField(default=0)),
                ("conflicts_total", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Pause",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "plan",
                    models.CharField(blank=True, max_length=120, unique=True, verbose_name="batch"),
                ),
                ("reason", models.CharField(blank=True, max_length=500, verbose_name="reason")),
                ("actor", models.CharField(max_length=200)),
                ("since", models.DateTimeField()),
            ],
            options={
                "verbose_name": "pause and resume",
                "verbose_name_plural": "pause and resume",
                "default_permissions": (),
            },
        ),
    ]
