"""Folders for code that will be run, which no other user may have written."""

import os
import stat
import tempfile
from pathlib import Path


def make_private(folder: Path) -> Path:
    """Creates it if need be, and returns it without links. Raises OSError if it is not private.

    Whoever can write a folder above it can put another in its place, so those count too.
    """
    if os.name != "posix":
        raise OSError(f"this system cannot tell who may write {folder}")
    folder, user = folder.resolve(), os.geteuid()
    for path in (*reversed(folder.parents), folder):
        path.mkdir(mode=0o700, exist_ok=True)
        status = path.lstat()
        if status.st_uid not in (0, user) or _others_can_replace_entries(status):
            raise PermissionError(f"another user can write {path}")
    if status.st_mode & 0o077 or any(x.lstat().st_uid != user for x in folder.iterdir()):
        raise PermissionError(f"{folder} is or was open to other users, so delete it")
    check_writable(folder)
    return folder


def check_writable(folder: Path) -> None:
    """By writing, since neither the permissions nor the free space show a full quota."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(4096))


def _others_can_replace_entries(status: os.stat_result) -> bool:
    if status.st_mode & stat.S_ISVTX:  # As in /tmp, where only its owner can move an entry.
        return False
    by_group = status.st_mode & stat.S_IWGRP and not _is_own_group(status.st_gid)
    return bool(by_group or status.st_mode & stat.S_IWOTH)


def _is_own_group(number: int) -> bool:
    """Many systems give each user a group of one, and let it write all the user's folders."""
    import grp
    import pwd

    try:
        group, name = grp.getgrgid(number), pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return False
    # Containers often put every user in root's group.
    return number != 0 and {group.gr_name, *group.gr_mem} == {name}
