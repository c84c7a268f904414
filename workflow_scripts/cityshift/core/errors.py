"""The one error that is the user's to fix."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy.

    The workflow prints the message alone, without a traceback.
    """
