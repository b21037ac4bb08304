"""A repository's commits and which of them are its main branch: from git, or as `kwh add` recorded them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from warehouse.core.database import Row
from warehouse.errors import UsageError
from warehouse.projects import git

MOST_RECORDED = 2000
"""Of the ancestors of the commits that are added."""


@dataclass(frozen=True)
class Ancestry:
    parents: Mapping[str, Sequence[str]]
    on_main: Collection[str]
    """The main branch's tip and its first parents. Empty if it is not known which branch that is."""

    @classmethod
    def from_git(cls, commits: Sequence[str], main: str | None, most: int | None = None) -> "Ancestry":
        return cls(git.parents_from(commits, most), git.first_parents(main_tips(main)))

    @classmethod
    def from_rows(cls, recorded: Sequence[Row]) -> "Ancestry":
        on_main = {row["commit"] for row in recorded if row["is_on_main"]}
        return cls({row["commit"]: row["parents"] for row in recorded}, on_main)

    def rows_unlike(self, recorded: "Ancestry") -> list[Row]:
        """What is worth recording. A clone that is shallow, or lacks the main branch, takes nothing back."""
        return [
            {"commit": commit, "parents": parents, "is_on_main": commit in self.on_main if self.on_main else None}
            for commit, parents in self.parents.items()
            if commit not in recorded.parents
            or len(parents) > len(recorded.parents[commit])
            or (self.on_main and (commit in self.on_main) != (commit in recorded.on_main))
        ]

    def main_before(self, commit: str) -> list[str]:
        """The main branch back from where the commit left it or last merged it, newest first."""
        if commit in self.on_main:
            return list(self.first_parents(commit))[1:]
        shared = [each for each in self.up_to(commit) if each in self.on_main]
        return list(self.first_parents(shared[-1])) if shared else []

    def first_parents(self, commit: str) -> Iterator[str]:
        """Starting with the commit itself."""
        yield commit
        while parents := self.parents.get(commit):
            yield (commit := parents[0])

    def up_to(self, last: str) -> list[str]:
        """It and all its ancestors, oldest first, with a merged branch just before its merge."""
        ordered, seen, stack = [], {last}, [(last, iter(self.parents.get(last, ())))]
        while stack:
            if parent := next((each for each in stack[-1][1] if each not in seen), None):
                seen.add(parent)
                stack.append((parent, iter(self.parents.get(parent, ()))))
            else:
                ordered.append(stack.pop()[0])
        return ordered


def main_tips(given: str | None) -> list[str]:
    """The main branch, here and on the remote, since either may be ahead."""
    remotes = git.remotes()
    remote = "origin" if "origin" in remotes or not remotes else remotes[0]
    for name in [given] if given else filter(None, [git.default_branch(remote), "main", "master"]):
        if tips := list(filter(None, map(git.resolved, [f"refs/heads/{name}", f"refs/remotes/{remote}/{name}"]))):
            return tips
    if not given:
        return []
    if not (tip := git.resolved(given)):
        raise UsageError(f'--main takes a branch, and git does not know "{given}" here.')
    return [tip]
