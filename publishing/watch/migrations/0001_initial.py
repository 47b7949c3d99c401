from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Watcher",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claimed_until", models.DateTimeField(null=True)),
                ("told", models.JSONField(default=dict)),
                ("looked_ahead_at", models.DateTimeField(null=True)),
                ("outlook", models.JSONField(default=list)),
            ],
            options={
                "permissions": [("test_alerts", "Can send a test alert")],
                "default_permissions": (),
            },
        ),
    ]
