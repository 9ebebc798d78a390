"""kerf's exceptions."""


class Error(RuntimeError):
    """kerf cannot do what it was asked to."""


class WrongResult(Error):
    """`verify` raised an exception, or returned False."""


class Skipped(Error):
    """This device cannot run the case."""


class Disqualified(Error):
    """One function of a comparison is `wrong` or has `failed`."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


Error.__module__ = WrongResult.__module__ = "kerf"
