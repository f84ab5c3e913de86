"""Working copies as Zarr arrays, keyed by the SHA-256 of their originals.

Each entry is a group: the array `pixels`, and `patch-0`, `patch-1`… for the sharper parts that its thumbnail
needed. It is a cache: nothing is synced to disk, because a damaged entry is detected and made again.
"""

import json
import shutil
import uuid
import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from archive_lattice.images.picture import Patch, Picture
from archive_lattice.images.reading import Source, open_master
from archive_lattice.images.window import Window

if TYPE_CHECKING:
    import dask.array

# Raise it when decoding changes what a working copy holds, so that older entries are not analysed again.
FORMAT_VERSION = 2
CHUNK_SIDE = 1024
# An entry is worth keeping if its raw pixels take at most this share of the original file's size. Compressed,
# they then take about a tenth.
LARGEST_SHARE = 1 / 8
STAGING_PREFIX = ".staging-"
DESCRIPTION = ("width", "height", "dpi", "orientation", "least_patch_side")


class DamagedEntry(Exception):
    """An entry that is not what was saved."""


def worth_keeping(picture: Picture, size_bytes: int, keep: Literal["large", "all", "none"]) -> bool:
    """Whether the setting `keep` stores this picture, whose original is a file of `size_bytes`."""
    if keep == "large":
        return picture.factor > 1 and sum(a.nbytes for a in _arrays(picture)) <= LARGEST_SHARE * size_bytes
    return keep == "all"


class PixelStore:
    """Any number of processes may use one store at once. Zarr is imported only when an entry is touched."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def __contains__(self, sha256: str) -> bool:
        return (self.path / sha256).is_dir()

    def keys(self) -> set[str]:
        return {entry.name for entry in self.path.glob("[!.]*") if entry.is_dir()}

    def save(self, sha256: str, picture: Picture) -> None:
        """Write or replace an entry, all at once. The patches that `picture.region` read are kept."""
        import zarr
        from zarr.codecs import BloscCodec

        staging = self.path / f"{STAGING_PREFIX}{uuid.uuid4().hex}"
        description = {name: getattr(picture, name) for name in DESCRIPTION}
        description["patches"] = [[*patch.window, patch.factor] for patch in picture.patches]
        arrays = _arrays(picture)
        attributes = {
            "version": FORMAT_VERSION,
            "picture": description,
            "crc32": _checksum(description, arrays),
        }
        try:
            group = zarr.create_group(staging, attributes=attributes)
            for name, pixels in zip(_array_names(description), arrays, strict=True):
                group.create_array(
                    name,
                    data=pixels,
                    chunks=(CHUNK_SIDE, CHUNK_SIDE, 3),
                    compressors=BloscCodec(cname="lz4", clevel=5, shuffle="shuffle", typesize=3),
                    config={"write_empty_chunks": True},  # Looking for empty ones costs more than it saves.
                    dimension_names=("y", "x", "channel"),
                )
            self._mark_as_group(staging)
            self.delete(sha256)
            staging.rename(self.path / sha256)
        except OSError:
            if sha256 not in self:  # If it is there, another worker has just saved the same file's copy.
                raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def load(
        self, sha256: str, source: Source | None = None, *, allow_outdated: bool = False
    ) -> Picture | None:
        """The picture as it was saved, or None. A damaged entry raises `DamagedEntry`; saving replaces it.

        `source` is the original. It is opened only for a region that the entry does not hold; without it,
        such a region comes from the working copy. An entry from an earlier release may have been misread,
        so it counts as absent unless `allow_outdated`, which suits showing the row that was made from it.
        """
        if sha256 not in self:
            return None
        import zarr

        try:
            group: Any = zarr.open_group(self.path / sha256, mode="r", zarr_format=3, use_consolidated=False)
            version = group.attrs["version"]
            if version > FORMAT_VERSION or (version < FORMAT_VERSION and not allow_outdated):
                return None
            description = group.attrs["picture"]
            pixels, *details = arrays = [group[name][:] for name in _array_names(description)]
            if _checksum(description, arrays) != group.attrs["crc32"]:
                raise ValueError("its checksum is wrong")
        except Exception as error:  # Zarr and its codecs raise errors of many types.
            raise DamagedEntry(f"{self.path / sha256} is damaged: {error}") from error
        places = zip(description["patches"], details, strict=True)
        return Picture(
            pixels,
            **{name: description[name] for name in DESCRIPTION},
            patches=[Patch(Window(*edges), factor, detail) for (*edges, factor), detail in places],
            open_master=None if source is None else cache(lambda: open_master(source)),
        )

    def array(self, sha256: str) -> "dask.array.Array | None":
        """The working copy as a Dask array over its chunks, once they are checked; None as for `load`."""
        import dask.array

        if self.load(sha256) is None:
            return None
        return dask.array.from_zarr(str((self.path / sha256 / "pixels").absolute()))

    def delete(self, sha256: str) -> None:
        """Remove an entry, if there is one. It is renamed first, so that nobody finds half of it."""
        doomed = self.path / f"{STAGING_PREFIX}{uuid.uuid4().hex}"
        try:
            (self.path / sha256).rename(doomed)
        except FileNotFoundError:
            return
        shutil.rmtree(doomed, ignore_errors=True)

    def clear_staging(self) -> None:
        """Remove what killed workers left half written. Call it only while no run is going."""
        for folder in self.path.glob(f"{STAGING_PREFIX}*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _mark_as_group(self, staging: Path) -> None:
        """Let `zarr.open_group` open the whole store."""
        if not (self.path / "zarr.json").exists():
            (staging / "root.json").write_text(json.dumps({"zarr_format": 3, "node_type": "group"}))
            (staging / "root.json").replace(self.path / "zarr.json")


def _arrays(picture: Picture) -> list[np.ndarray]:
    return [picture.pixels, *(patch.pixels for patch in picture.patches)]


def _array_names(description: dict[str, Any]) -> list[str]:
    return ["pixels", *(f"patch-{number}" for number in range(len(description["patches"])))]


def _checksum(description: dict[str, Any], arrays: list[np.ndarray]) -> int:
    """One checksum covers the whole entry, because Zarr reads a lost chunk as zeros without complaint."""
    checksum = zlib.crc32(json.dumps(description, sort_keys=True).encode())
    for pixels in arrays:
        checksum = zlib.crc32(np.ascontiguousarray(pixels).data, checksum)
    return checksum
