"""kerf's exceptions."""


class Error(RuntimeError):
    """kerf cannot do what it was asked to."""


class WrongResult(Error):
    """`verify` raised an exception, or returned False."""


class Skipped(Error):
    """This device cannot run the case."""


Error.__module__ = WrongResult.__module__ = "kerf"
