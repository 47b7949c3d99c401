from django.db import migrations


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("blog", "0002_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Calendar",
            fields=[],
            options={
                "verbose_name": "calendar",
                "verbose_name_plural": "calendar",
                "proxy": True,
                "default_permissions": (),
                "indexes": [],
                "constraints": [],
            },
            bases=("blog.slot",),
        ),
    ]
