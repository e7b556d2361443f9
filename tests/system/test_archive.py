import json
import os
import shutil
import socket
import subprocess

import fsspec
import pytest
from distributed import Client, LocalCluster

from rig.core.errors import RigError
from rig.store.folder import ScanFolder
from rig.system.archive import Archive, finished
from tests.helpers import RIG, TOKEN, crack, cracked, records, run, serving, small_station, until, write_profile


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    data = tmp_path_factory.mktemp("taken")
    with small_station(data, cracked(crack(0.3))) as (_, api):
        for _ in range(5):
            api.post("/scans?wait=true")
    return data


@pytest.fixture
def data(taken, tmp_path):
    return shutil.copytree(taken, tmp_path / "data")


def free_ports(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    if not shutil.which("weed"):
        assert not os.environ.get("CI"), "CI must have SeaweedFS."
        pytest.skip("SeaweedFS (`weed`) is not installed, so S3 is not tested.")
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(8), strict=True))
    keys = {"AWS_ACCESS_KEY_ID": "rig", "AWS_SECRET_ACCESS_KEY": "for-tests", "AWS_EC2_METADATA_DISABLED": "true"}
    for name, value in (keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['-s3.port']}", "no_proxy": "*"}).items():
        monkeypatch.setenv(name, value)
    command = f"weed server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -dir={tmp_path} -master.volumeSizeLimitMB=32"
    command += " -master.telemetry=false"
    command += " -volume.max=32 -master.raftHashicorp -s3.port.iceberg=0"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*command.split(), *(f"{name}={port}" for name, port in ports.items())], cwd=tmp_path, **quiet
    ) as server:
        try:

            def listening():
                with socket.socket() as probe:
                    return probe.connect_ex(("127.0.0.1", ports["-s3.port"])) == 0

            until(listening)
            fsspec.filesystem("s3").mkdir("scans")
            yield "s3://scans/bridges"
        finally:
            server.kill()


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "archive")


@pytest.mark.parametrize("where", ["folder", "bucket"])
@pytest.mark.slow
def test_sync_resumes_verifies_and_overwrites_no_other_scan(request, data, tmp_path, where):
    url = request.getfixturevalue(where)
    assert [line["files_sent"] for line in records("sync", url, "--data", data)] == [8] * 5
    archive, (first, second, *_), (there, root) = Archive(url), finished(data), fsspec.url_to_fs(url)
    assert archive.fetch(first.path.name, tmp_path).verify() == first.read()
    assert archive.send(first) == 0

    there.rm([f"{root}/{first.path.name}/{name}" for name in ("scan.json", "frames/U.tiff")])
    there.pipe_file(f"{root}/{first.path.name}/frames/R.tiff", b"cut short")
    assert archive.send(first) == 3

    second.write(second.read().model_copy(update={"rig": "another"}))
    with pytest.raises(RigError, match="Another scan"):
        archive.send(second)
    assert archive.fetch(second.path.name, tmp_path).read().rig != "another"

    if where == "bucket":  # Here, since the server takes seconds to start.
        with pytest.raises(RigError, match="no bucket 'scnas'"):
            Archive("s3://scnas/bridges").send(first)
        assert there.ls("", refresh=True) == ["scans"]


@pytest.mark.slow
def test_space_is_freed_only_for_verified_copies(data, folder, tmp_path):
    rotten, *_ = finished(data)
    (rotten.path / "frames/A.tiff").write_bytes(b"rot")
    with serving(write_profile(tmp_path, (256, 256)), data):
        subprocess.run(
            [RIG, "sync", folder, "--data", data, "--free"], env=os.environ | {"RIG_TOKEN": TOKEN}, capture_output=True
        )
    assert list(finished(data)) == [rotten]
    assert len([ScanFolder(path).verify() for path in (tmp_path / "archive").iterdir()]) == 4


@pytest.mark.slow
def test_a_cluster_gives_the_same_results_though_a_worker_dies(data, folder):
    for scan in finished(data):
        Archive(folder).send(scan)
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        workers = client.run(os.getpid)
        with subprocess.Popen(
            [RIG, "analyze", folder, "--cluster", cluster.scheduler_address, "--json"], stdout=subprocess.PIPE
        ) as command:
            busy = until(lambda: [name for name, tasks in client.processing().items() if "analyze" in str(tasks)])
            os.kill(workers[busy[0]], 9)
            lines = [json.loads(line) for line in command.stdout]
    assert command.returncode == 0
    assert [line["cracks"] for line in lines] == [
        scan.read().model_dump(mode="json")["cracks"] for scan in finished(data)
    ]


def test_the_only_copy_is_never_taken_for_a_second(data, tmp_path):
    (tmp_path / "link").symlink_to(data / "scans")
    with pytest.raises(RigError, match="holds no copy"):
        Archive(str(tmp_path / "link")).send(next(finished(data)))


def test_a_scan_reviewed_since_its_copy_is_not_freed(data):
    revision = (scan := next(finished(data))).revision()
    with small_station(data) as (_, api):
        api.post(f"/scans/{scan.path.name}/reviews", json={"decision": "add", "kind": "rust", "points": [[5, 5]]})
        assert (
            api.delete(f"/scans/{scan.path.name}", params={"for_good": True, "revision": revision}).status_code == 409
        )
    assert scan.verify().reviews


@pytest.mark.parametrize("url", ["file://{}/scratch/x", "local://{}/x", "memory://x", "simplecache::file://{}/x"])
def test_scans_are_not_freed_into_the_rig_itself_or_into_nowhere(data, url):
    done = run("sync", url.format(data), "--data", data, "--free")
    assert (done.returncode, "Give a folder" in done.stderr) == (1, True)
    assert not list(data.glob("**/x"))
