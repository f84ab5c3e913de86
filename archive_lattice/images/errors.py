"""What can be wrong with an image's content, as opposed to the disk or network it comes from."""


class UnreadableImage(Exception):
    """The bytes are not an image that can be read. The message says why, in plain words."""


class TruncatedImage(UnreadableImage):
    """The file ends before the image does."""

    def __init__(self, message: str = "the file is truncated: it ends before the image does") -> None:
        super().__init__(message)
