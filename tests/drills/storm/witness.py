"""Compares what a storm's people noted with the tables. It reads them in plain SQL."""

from datetime import UTC

from tests.drills.checker import select


def aware(moment):
    return moment and moment.replace(tzinfo=UTC)


def broken_plans(planned, diary):
    """Articles that did not end as planned. `planned` is {slug: (date or None, group)}."""
    rows = select("SELECT slug, status, published_at FROM blog_article")
    ended = {slug: (status, aware(published_at)) for slug, status, published_at in rows}
    replanned = ("save", "reschedule", "postpone")
    moved = {planned[act.slug][1] for act in diary.acts if act.verb in replanned}
    withdrawn = {act.slug for act in diary.acts if act.verb == "withdraw"}
    for slug, (at, group) in planned.items():
        status, published_at = ended[slug]
        if group not in moved and published_at != at:
            yield f"{slug} was planned for {at}, and is dated {published_at}"
        if (status == "WITHDRAWN") != (slug in withdrawn):
            yield f"{slug} is {status}"


def lost_writes(diary):
    stored = set(select("SELECT slug, version, title FROM blog_revision"))
    for act in diary.acts:
        if (act.slug, act.version, act.title) not in stored:
            yield f"an acknowledged write is gone: {act}"


def wrong_sights(diary):
    rows = select("SELECT slug, published_at FROM blog_article")
    dates = {slug: aware(published_at) for slug, published_at in rows}
    gone = {act.slug: act.returned for act in diary.acts if act.verb == "withdraw"}
    for sight in diary.sights:
        if sight.status not in (200, 404, 410):
            yield f"a reader got {sight.status} for {sight.path}"
        for mark in sight.marks:
            slug = diary.approved.get(mark)
            if slug is None:
                yield f"a reader saw unapproved text at {sight.path}"
            elif not dates[slug] or sight.answered < dates[slug]:
                yield f"a reader saw {slug} before its time at {sight.path}"
            elif slug in gone and sight.asked > gone[slug]:
                yield f"a reader saw {slug} after its withdrawal at {sight.path}"
