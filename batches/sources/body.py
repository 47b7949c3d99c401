"""Points a body's images, and the cover, at stored files."""

import re

from batches.sources.attachments import Attachments
from batches.sources.entries import Entry
from batches.sources.tree import BadFile


def convert(entry: Entry, attachments: Attachments) -> None:
    def stored(field: str, target: str) -> str:
        try:
            if file := attachments.locate(target, entry.file):
                return attachments.store(file)
            entry.fields.report(field, f"there is no file {target}.", warning=field == "body")
        except BadFile as error:
            entry.fields.report(field, str(error))
        return ""

    def image(match: re.Match[str]) -> str:
        name = stored("body", match[2])
        return f"{match[1]}/media/{name}" if name else match[0]

    body = re.sub(r"(!\[[^\[\]]*\]\()([^:()\s]+)(?=[ )])", image, entry.content.body)
    cover = entry.content.cover
    entry.change(body=body, cover=cover and stored("cover", cover))
