import io
import json
import re
import shutil
import signal
import subprocess
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.browse.live import claims
from archive_lattice.browse.live.access import token_for
from archive_lattice.browse.live.editions import MOST_KEPT
from archive_lattice.browse.live.server import Server
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.errors import ArchiveLatticeError
from tests.sampler import CHECK, PAINTING, ROSE, handmade, rose


def ask(server, route, body=None, headers=None, **parameters):
    connection = HTTPConnection(*server.server_address)
    own = {"Origin": server.url.partition("/?")[0]} if body else {}
    connection.request(
        "POST" if body else "GET",
        f"/{route}?{urlencode({'token': server.token} | parameters)}",
        body,
        own if headers is None else headers,
    )
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, json.loads(content) if "json" in response.getheader("Content-Type") else content


def decision(path, review):
    return json.dumps({"path": path, "curator": "Ada", "seen": 0, "review": review})


def test_only_the_page_itself_is_answered(scratch, serve):
    server = serve(scratch.catalogue)
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, "api/about", headers={"Host": "localhost:9000"})[0] == 200
    for headers in (
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(server, "thumbnail", headers=headers, id=ROSE)[0] == 403
    for headers in {}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}:
        assert ask(server, "api/review", decision(ROSE, "irregular"), headers)[0] == 403
    assert not scratch.row(ROSE)["corrected"]


def test_nothing_of_the_catalogue_is_given_or_changed_without_the_token(scratch, serve):
    server = serve(scratch.catalogue)
    for token in "", "é", server.token[:-1]:
        for route in "api/about", "api/news", "api/search", "api/problems", "thumbnail", "large", "tile":
            assert ask(server, route, token=token, id=ROSE)[0] == 403
        assert ask(server, "api/review", decision(ROSE, "irregular"), token=token)[0] == 403
    assert not scratch.row(ROSE)["corrected"] and server.token.encode() not in ask(server, "", token="")[1]


def test_a_token_is_kept_only_while_it_is_private(tmp_path, caplog):
    token = token_for(OutFolder(tmp_path))
    (file,) = tmp_path.iterdir()
    assert token_for(OutFolder(tmp_path)) == token and file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    assert token_for(OutFolder(tmp_path)) != token and file.stat().st_mode & 0o777 == 0o600
    file.unlink()
    file.mkdir()  # Now it cannot be written, as in a read-only OUT.
    assert token_for(OutFolder(tmp_path)) != token_for(OutFolder(tmp_path))
    assert "The address will change" in caplog.text


def test_only_the_editions_in_recent_use_are_kept(serve, tmp_path):
    server, editions = serve(handmade(tmp_path, [])), []
    for count in range(1, MOST_KEPT + 2):
        handmade(tmp_path, [{"path": str(number), "kind": "regular"} for number in range(count)])
        editions.append(ask(server, "api/about")[1]["edition"])
        assert ask(server, "api/search", edition=editions[0])[1]["total"] == 1
    assert ask(server, "api/search", edition=editions[1])[0] == 410


def test_corrections_that_are_put_back_from_a_backup_are_noticed(scratch, serve):
    server = serve(scratch.catalogue)
    edition = ask(server, "api/about")[1]["edition"]
    assert ask(server, "api/review", decision(ROSE, "irregular"))[1]["isSaved"]
    assert not ask(server, "api/news", edition=edition)[1]["isOutdated"]
    shutil.rmtree(scratch.out / "corrections")
    assert ask(server, "api/news", edition=edition)[1]["isOutdated"]
    assert ask(server, "api/details", id=ROSE)[1]["kind"] == "regular"


def test_only_catalogued_images_are_served_and_no_sql_is_taken(scratch, serve):
    scratch.add("private.png", rose("plum"))
    server = serve(scratch.catalogue)
    for path in "private.png", "../records.csv", str(scratch.archive / ROSE), "broken.jpg", "' OR ''='":
        assert {ask(server, route, id=path)[0] for route in ("thumbnail", "large", "tile")} == {404}
    assert ask(server, "page/../server.py")[0] == 404
    for parameters in {"sql": "SELECT 1"}, {"sort": "(SELECT 1)"}, {"where": "true OR 1=1"}:
        assert ask(server, "api/search", **parameters)[0] == 400
    assert ask(server, "large", id=ROSE, region="200,0,100,10")[0] == 400


def test_a_facet_counts_under_every_filter_but_its_own(sampler_server):
    _, counts = ask(sampler_server, "api/counts", kind="regular", where="maker=Liberty")
    assert dict(counts["kind"]) == {"regular": 1, "irregular": 1}
    assert dict(counts["where maker"]) == {"Morris": 3, "Liberty": 1}
    assert dict(counts["layout"]) == {"straight": 1} and len(counts["bic_ratio"]) == 1


def test_a_run_and_another_curator_show_without_a_restart(scratch, serve):
    server = serve(scratch.catalogue)
    old = ask(server, "api/about")[1]["edition"]
    scratch.review(ROSE, "irregular")
    scratch.add(ROSE, rose("plum"))
    scratch.add("hung.png", synthetic.draped(synthetic.textile(synthetic.straight(36, 36)), 320, 320)[0])
    scratch.index()
    scratch.review(CHECK, "confirmed")
    assert ask(server, "api/search", review="unreviewed")[1]["total"] == 6
    changed = ask(server, "api/problems")[1]["troubles"][0]
    assert changed["title"].startswith("Changed since") and changed["items"][0]["name"] == ROSE
    assert ask(server, "api/details", id="hung.png")[1]["mesh"].count("M") > 20
    assert Image.open(io.BytesIO(ask(server, "tile", id="hung.png")[1])).format == "PNG"
    status, answer = ask(server, "api/review", decision(ROSE, "confirmed"), edition=old)
    assert status == 410 and "changed since you opened" in answer["error"]


def test_without_the_masters_it_browses_and_confirms_and_explains_the_rest(scratch, serve):
    server = serve(scratch.catalogue)
    assert "repeat" in ask(server, "tile", id=PAINTING)[1]["error"]
    shutil.rmtree(scratch.archive)
    assert ask(server, "preview", id=ROSE) == (200, scratch.row(ROSE)["preview"]["bytes"])
    assert ask(server, "api/review", decision(ROSE, "confirmed"))[1]["image"]["review"] == "confirmed"
    assert "Cannot read" in ask(server, "api/review", decision(CHECK, "irregular"))[1]["error"]


def test_a_port_in_use_is_named(sampler, sampler_server):
    with pytest.raises(ArchiveLatticeError, match="Choose another with --port"):
        Server(sampler.catalogue, sampler_server.server_port)


def test_the_command_prints_its_address_and_stops_on_ctrl_c(command, sampler):
    arguments = [command, "browse", sampler.out, "--port", "0", "--kind", "regular"]
    # A shell's background job ignores Ctrl-C, and would pass that on.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, preexec_fn=heeding) as process:
        try:
            url = process.stdout.readline().strip()
            with urlopen(url) as response:
                assert (
                    re.search(r"/\?token=\w{48}#kind=regular$", url) and b"<!doctype html>" in response.read()
                )
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
        finally:
            process.kill()


def test_a_bin_holds_its_lower_edge_and_the_end_bins_are_open(serve, tmp_path):
    ratios = [0.2, 1.0, 40.0, None, *[0.9, 1.2] * 100]
    rows = [{"path": str(n), "kind": "regular", "bic_ratio": ratio} for n, ratio in enumerate(ratios)]
    server = serve(handmade(tmp_path, rows))
    edges = ask(server, "api/about")[1]["edges"]
    bins = dict(ask(server, "api/counts")[1]["bic_ratio"])
    assert bins == {0: 101, edges.index(1): 1, len(edges) - 2: 101}


def test_a_claim_lapses_or_is_given_up(tmp_path, monkeypatch):
    out_folder = OutFolder(tmp_path)
    assert [claims.claim(out_folder, holder, ["a", "b"]) for holder in "ABC"] == ["a", "b", None]
    claims.claim(out_folder, "A", [])
    monkeypatch.setattr(claims, "LIFETIME", -1)
    assert [claims.claim(out_folder, holder, ["b", "a"]) for holder in "CD"] == ["a", "a"]
