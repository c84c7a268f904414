"""The one error that is the user's to fix."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy.

    The workflow prints the message alone, without a traceback.
    """


def same_file_error(source: str, target: str) -> InputError:
    return InputError(
        f"The source {source} and the target {target} are the same file, or copies of one. "
        "Give each city its own."
    )
