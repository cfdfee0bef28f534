from types import SimpleNamespace

import pytest

from hindbrain_store.base.volumes import sharing_of


@pytest.mark.parametrize("name", ["Dropbox", "OneDrive - Acme", "Library/Mobile Documents"])
def test_doctor_warns_of_a_synced_folder(client, tmp_path, monkeypatch, name):
    monkeypatch.setenv("HINDBRAIN_HOME", str(tmp_path / name / "memory"))
    assert f"in the synced folder {tmp_path / name}" in client.run("doctor", status=1).stdout


def test_a_folder_is_known_as_synced_by_its_mark_and_through_a_link(tmp_path):
    (tmp_path / "notes" / ".stfolder").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "notes")
    assert sharing_of(str(tmp_path / "link" / "memory")) == f"in the synced folder {tmp_path / 'notes'}"


def test_the_innermost_mount_decides(monkeypatch):
    table = {"/": "ext4", "/home": "nfs4", "/home/ada/scratch": "xfs"}
    mounts = [SimpleNamespace(mountpoint=path, fstype=system) for path, system in table.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    assert sharing_of("/home/ada/memory") == "on a network file system (nfs4)"
    assert sharing_of("/home/ada/scratch/memory") is None
    assert sharing_of("/homework") is None
