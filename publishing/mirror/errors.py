"""The ways in which a run ends short of confirmation. Every message is safe to log."""

from blog.errors import Refused, SystemFailure


class Busy(Refused):
    """Another worker has the lease, or a deploy command is still running."""


class Fenced(Refused):
    """A newer worker has claimed the mirror."""


class Stopped(Refused):
    """The evidence conflicts, or someone else has changed the target."""


class Superseded(Refused):
    """There is a newer public state than the run's."""


class Waiting(SystemFailure):
    """The host does not serve the artifact yet, and its deadline has not passed."""
