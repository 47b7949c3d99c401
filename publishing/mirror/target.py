"""Sets what the Git remote and the static host have against the record of what was put there."""

from collections.abc import Callable

from django.conf import settings

from publishing.mirror import configuration, live
from publishing.mirror.errors import Stopped
from publishing.mirror.git import Remote
from publishing.mirror.lease import Lease
from publishing.mirror.manifest import Manifest
from publishing.mirror.models import Adoption, HostedFile, Mirror, Run
from publishing.outbox.models import in_parts

_BATCH_SIZE = 500


def adopt_own() -> None:
    """After a restore: let the next run build on what the runs that were lost have left."""
    Mirror.objects.update_or_create(pk=1, defaults={"adopt": Adoption.OWN, "state": ""})


def read_tip(lease: Lease, remote: Remote) -> str:
    """The branch's commit, which must be the last one seen or a run's push on top of that."""
    mirror, tip, name = lease.mirror, remote.tip(), configuration.remote_id()
    known = (
        tip == mirror.tip
        or (not tip and name != mirror.remote)
        or (tip and Run.objects.filter(parent=mirror.tip, commit=tip).exists())
        or mirror.adopt == Adoption.ANY
        or (mirror.adopt == Adoption.OWN and tip and remote.is_own(tip))
    )
    if not known:
        expected, seen = mirror.tip or "no branch", tip or "no branch"
        raise Stopped(f"remote: someone else changed the branch: expected {expected}, saw {seen}")
    lease.renew(tip=tip, remote=name)
    return tip


def read_served(lease: Lease) -> Manifest | None:
    """The manifest on the host, which must be one of a run's. Raises `live.Unreachable`."""
    mirror, served = lease.mirror, live.read_manifest(settings.MIRROR_URL)
    if served is None or served.digest == mirror.adopted_artifact:
        return served
    if not Run.objects.filter(artifact=served.digest).exists():
        own = served.site == settings.SITE_URL
        if not (mirror.adopt == Adoption.ANY or (mirror.adopt == Adoption.OWN and own)):
            raise Stopped(f"host: it serves artifact {served.digest}, which no run here has built")
        with lease.fenced(adopted_artifact=served.digest):
            expose(served)
    return served


def expose(listed: Manifest) -> None:
    """Note that these files may reach the host from now on, whatever becomes of their run."""
    known = _confirmed()
    new = [HostedFile(name=name) for name in listed.files if name not in known]
    HostedFile.objects.bulk_create(new, _BATCH_SIZE)
    _forget([name for name, seen in known.items() if seen and listed.files.get(name) != seen])


def distrust() -> None:
    """Have the next confirmation fetch every article."""
    HostedFile.objects.update(confirmed="")


def disagreement(listed: Manifest, pulse: Callable[[], None]) -> tuple[str, dict[str, int]]:
    """How the host's pages differ from the manifest, if they do, and how many were asked for."""
    present, gone = live.to_fetch(listed, _confirmed())
    counts = {"fetched": len(present), "absent": len(gone)}
    return live.disagreement(listed, present, gone, pulse), counts


def confirm(listed: Manifest) -> None:
    known = _confirmed()
    stale = [name for name, seen in known.items() if listed.files.get(name) != seen]
    for part in in_parts(stale):
        HostedFile.objects.filter(name__in=part).delete()
    fresh = (item for item in listed.files.items() if known.get(item[0]) != item[1])
    rows = [HostedFile(name=name, confirmed=digest) for name, digest in fresh]
    HostedFile.objects.bulk_create(rows, _BATCH_SIZE)


def _confirmed() -> dict[str, str]:
    return dict(HostedFile.objects.values_list("name", "confirmed"))


def _forget(names: list[str]) -> None:
    for part in in_parts(names):
        HostedFile.objects.filter(name__in=part).update(confirmed="")
