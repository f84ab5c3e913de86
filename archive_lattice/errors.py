"""The one kind of error that the command prints as a sentence, with no traceback."""


class ArchiveLatticeError(Exception):
    """Something the user can put right. The message names the cause and, where it can, the remedy."""

    exit_code = 1


class UsageError(ArchiveLatticeError, ValueError):
    """The request itself is wrong: an option, a setting, a filter."""

    exit_code = 2
