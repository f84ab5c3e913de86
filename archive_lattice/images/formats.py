"""Which files of an archive are images, going by their names. How to decode one is decided by its content."""

from typing import Literal

IMAGE_SUFFIXES = frozenset(
    {
        *("jpg", "jpeg", "jpe", "jfif", "mpo", "png", "apng", "webp", "avif", "bmp", "dib", "gif", "jxl"),
        *("tif", "tiff", "ptif", "ptiff", "btf", "tf8"),
        *("jp2", "jpf", "jpx", "j2k", "j2c", "jpc"),
        *("heic", "heif", "hif", "psd", "psb"),
    }
)
UNSUPPORTED_SUFFIXES = frozenset(
    {
        *("3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "eip", "erf", "fff", "iiq", "kdc", "mef", "mos"),
        *("mrw", "nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f"),
        *("ai", "djvu", "eps", "pdf", "ps", "svg"),
        *("exr", "jxr", "pcd", "pct", "pcx", "pict", "sid", "tga", "xcf"),
        *("pbm", "pgm", "pnm", "ppm"),
    }
)

# Where operating systems and file servers keep their own copies and previews of users' images.
SYSTEM_FOLDERS = frozenset(
    {
        *("$recycle.bin", "#recycle", "@recycle", "#snapshot", "~snapshot", "@eadir", "__macosx"),
        *("lost+found", "system volume information"),
    }
)


def suffix(name: str) -> str:
    """The extension in lower case, without its dot."""
    _, dot, extension = name.rpartition(".")
    return extension.strip().lower() if dot else ""


def classify(name: str) -> Literal["image", "unsupported", "skipped"]:
    """What a file of this name (no folders) is. Hidden files, such as macOS's `._x.tif`, are skipped."""
    if name.startswith("."):
        return "skipped"
    if suffix(name) in IMAGE_SUFFIXES:
        return "image"
    return "unsupported" if suffix(name) in UNSUPPORTED_SUFFIXES else "skipped"


def is_system_folder(name: str) -> bool:
    """Whether a folder of this name is hidden, or is a recycle bin, a snapshot or a cache of previews."""
    return name.startswith(".") or name.lower() in SYSTEM_FOLDERS
