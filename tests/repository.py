"""A real git repository whose commits are made by name."""

import os
import subprocess


class Repository:
    def __init__(self, path):
        self.path, self.commits = path, {}
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, day=1):
        names = ["-c", "user.name=x", "-c", "user.email=x@example.invalid"]
        environment = os.environ | {"GIT_COMMITTER_DATE": f"2026-01-{day:02}T00:00:00Z"}
        return subprocess.check_output(["git", *names, *arguments], cwd=self.path, env=environment, text=True).strip()

    def commit(self, name, day, *parents):
        tree, given = self.git("write-tree"), [word for p in parents for word in ("-p", self.commits[p])]
        self.commits[name] = self.git("commit-tree", tree, *given, "-m", name, day=day)
        self.git("branch", "-f", f"at-{name}", self.commits[name])

    def point(self, branch, name):
        self.git("update-ref", f"refs/heads/{branch}", self.commits[name])

    def check_out(self, name):
        self.git("checkout", "-q", "--detach", self.commits[name])
