"""Real git repositories for tests."""

import os
import subprocess


class Checkout:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, day="2026-01-01", given=None):
        moment = f"{day}T12:00:00Z"
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        environment = os.environ | {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        command = ["git", "-C", str(self.root), *identity, *arguments]
        done = subprocess.run(command, env=environment, input=given, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, files):
        """None deletes a file."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                self.git("rm", "-q", name)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")

    def commit(self, day, subject, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, day=day)
        return self.git("rev-parse", "HEAD")
