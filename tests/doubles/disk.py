"""A disk whose power can be cut at every sync and rename."""

import os
from pathlib import Path


class Disk:
    """Keeps only what was synced: a file's bytes as of its last fsync, and a folder's names as of its own."""

    def __init__(self, root, monkeypatch):
        self.root, self.files, self.folders, self.cuts, self.promised = root, {}, {}, [], {}
        self.handles = []  # Held open, so that no inode number is used twice.
        for path in [root, *root.rglob("*")]:
            self.remember(path)
        sync, rename = os.fsync, os.replace

        def synced(descriptor):
            sync(descriptor)
            inode = os.fstat(descriptor).st_ino
            for path in [root, *root.rglob("*")]:
                if path.exists() and path.stat().st_ino == inode:
                    self.remember(path)
            self.cut()

        def renamed(source, target):
            rename(source, target)
            # The worst that a disk may do: keep a new name before anyone asked it to.
            kept = dict(self.folders)
            self.remember(Path(target).parent)
            self.cut()
            self.folders = kept

        monkeypatch.setattr(os, "fsync", synced)
        monkeypatch.setattr(os, "replace", renamed)

    def remember(self, path):
        self.handles.append(os.open(path, os.O_RDONLY))
        if path.is_dir():
            self.folders[path.stat().st_ino] = {each.name: (each.inode(), each.is_dir()) for each in os.scandir(path)}
        else:
            self.files[path.stat().st_ino] = path.read_bytes()

    def cut(self):
        self.cuts.append((dict(self.files), dict(self.folders), dict(self.promised)))

    def after(self, cut, into, inode=None):
        into.mkdir()
        for name, (child, is_folder) in cut[1].get(inode or self.root.stat().st_ino, {}).items():
            self.after(cut, into / name, child) if is_folder else (into / name).write_bytes(cut[0].get(child, b""))

    def close(self):
        for handle in self.handles:
            os.close(handle)
