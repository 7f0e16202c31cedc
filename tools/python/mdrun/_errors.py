"""What the package raises."""


class Error(Exception):
    """The base of InputError and RunError."""


class InputError(Error, ValueError):
    """A setting, a file or an argument is wrong. A simulation that raises it is as it was before the call."""


class RunError(Error, RuntimeError):
    """The run has failed, and its simulation cannot go on."""


class InputWarning(UserWarning):
    """What the mdrun program would print as a warning."""
