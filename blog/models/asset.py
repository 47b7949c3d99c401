from django.db import models


class Asset(models.Model):
    """An image or a linked file in private storage, at `media/<name>`."""

    # The SHA-256 of its bytes, and an extension.
    name = models.CharField(primary_key=True, max_length=80)
    content_type = models.CharField(max_length=100)
    size = models.PositiveBigIntegerField()
    width = models.PositiveIntegerField(null=True)
    height = models.PositiveIntegerField(null=True)
    # {"name", "width", "height", "size"} of each copy made for readers, narrowest first. They are
    # stored and named like assets. Where there are any, readers never get the original.
    renditions = models.JSONField(default=list)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
