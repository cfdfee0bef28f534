"""Whether a folder is shared with other machines, where SQLite's locks and its log cannot be trusted."""

import os
import re
from pathlib import Path

import psutil

_NETWORK_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|9p|ceph|lustre|fuse\.(?:sshfs|rclone|glusterfs)")
_SYNCED_NAMES = re.compile(
    r"(?:Dropbox|OneDrive)(?: .*)?|Google Drive|My Drive|iCloud ?Drive|Mobile Documents|CloudStorage|Nextcloud|ownCloud"
)
_SYNC_MARKS = (".stfolder", ".dropbox.cache")


def sharing_of(folder: str) -> str | None:
    """Such as "on a network file system (nfs4)". None for a folder of this machine alone."""
    path = Path(os.path.realpath(folder))
    if path.drive.startswith("\\\\"):
        return f"on the network share {path.drive}"
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    mounts.sort(key=lambda mount: len(mount.mountpoint))
    if mounts and _NETWORK_SYSTEMS.fullmatch(mounts[-1].fstype):
        return f"on a network file system ({mounts[-1].fstype})"
    for parent in (path, *path.parents):
        if _SYNCED_NAMES.fullmatch(parent.name) or any(os.path.exists(parent / mark) for mark in _SYNC_MARKS):
            return f"in the synced folder {parent}"
    return None
