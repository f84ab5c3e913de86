"""An archive in S3, served by moto on loopback."""

import os

import pytest

from archive_lattice import index
from archive_lattice.archive import fetch
from archive_lattice.archive.location import ArchiveError
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import open_picture
from tests.pipeline.shelf import counts, image_bytes

URL = "s3://textiles/masters"


@pytest.fixture
def bucket(monkeypatch):
    import boto3
    import s3fs
    from moto.server import ThreadedMotoServer

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    bucket = boto3.Session().resource("s3").create_bucket(Bucket="textiles")
    yield bucket
    # Every mock server in a process shares one store, so the next test would find these objects.
    bucket.objects.all().delete()
    server.stop()


def test_an_archive_in_s3(bucket, shelf, cli, monkeypatch):
    objects = {
        "a.png": image_bytes(0),
        "silk/": b"",
        "silk/L'Œuvre [1].png": image_bytes(1),
        "bad.png": b"no",
    }
    for key, content in objects.items():
        bucket.put_object(Key=f"masters/{key}", Body=content)
    assert cli("index", URL, shelf.out, "--workers", "1").returncode == 3
    assert shelf.column("status") == {"a.png": "ok", "silk/L'Œuvre [1].png": "ok", "bad.png": "failed"}
    assert counts(index(URL, shelf.out, client=shelf.client)) == {"unchanged": 3}
    assert open_picture(OutFolder(shelf.out), "silk/L'Œuvre [1].png").width == 128

    monkeypatch.setattr(fetch, "IN_MEMORY_BYTES", 0)  # as for a large master
    bucket.Object("masters/a.png").delete()
    bucket.put_object(Key="masters/moved.png", Body=image_bytes(0))
    bucket.put_object(Key="masters/bad.png", Body=image_bytes(2))
    assert counts(index(URL, shelf.out, client=shelf.client)) == {"analysed": 1, "moved": 1, "unchanged": 1}

    odd_keys = ["/top.png", "silk//twice.png", "silk///thrice/c.png", "silk/./dot.png", "bad.png/within.png"]
    for key in odd_keys:
        bucket.put_object(Key=f"masters/{key}", Body=image_bytes(0))
    assert counts(index(URL, shelf.out, client=shelf.client)) == {"copied": 5, "unchanged": 3}
    assert set(odd_keys) < set(shelf.rows())

    for wrong in ("s3://textiles/typo", "s3://no-such-bucket", "nonsense://textiles"):
        with pytest.raises(ArchiveError, match=wrong):
            index(wrong, shelf.out, client=shelf.client)
