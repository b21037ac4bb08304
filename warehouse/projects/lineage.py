"""Which of a project's commits count: by git where it or a record of it has them, and otherwise all, by time."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from warehouse.errors import WarehouseError
from warehouse.projects import git
from warehouse.projects.ancestry import Ancestry
from warehouse.projects.series import Project, short

HASH = re.compile("[0-9a-f]{7,64}", re.IGNORECASE)
DEEPEN = "Fetch more of it with `git fetch --unshallow`, or with `fetch-depth: 0` in actions/checkout."


@dataclass(frozen=True)
class Comparison:
    project: Project
    """With only the commits that count: the base's history, and then those on the way to the head."""
    base: str | None
    head: str
    remarks: Sequence[str] = ()
    why_no_base: str | None = None
    """None if there is a base, and for the project's first job."""


class Lineage:
    def __init__(self, project: Project, main: str | None = None) -> None:
        self.project, self.main, self.recorded = project, main, Ancestry.from_rows(project.git_commits)
        hashes = [name for name in project.commits if HASH.fullmatch(name)]
        self.in_repository = git.resolved_all(hashes) if hashes else {}
        has_whole_hashes = any(len(name) >= 40 for name in hashes)
        if has_whole_hashes and not (self.in_repository or project.git_commits) and (refusal := git.refusal()):
            raise WarehouseError(f"The commits of {project.name} cannot be put in order. {refusal}")
        self.is_shallow = bool(hashes) and git.is_shallow()
        # A shallow clone may be the project's repository without having one measured commit.
        self.follows_git = bool(self.in_repository) or (has_whole_hashes and self.is_shallow)
        if self.follows_git:
            tags = {f"refs/tags/{name}": name for name in project.commits if re.fullmatch(r"[\w./+-]+", name)}
            self.in_repository |= {tags[tag]: commit for tag, commit in git.resolved_all(list(tags)).items()}
        self.commit_of = _spelt_out(hashes, sorted(self.recorded.parents)) | self.in_repository
        self.name_of = {commit: name for name, commit in self.commit_of.items()}
        self.is_foreign = has_whole_hashes and not self.commit_of and git.resolved("HEAD") is not None

    def comparison(self, base: str | None, head: str | None) -> Comparison:
        """By default git's HEAD or else the newest commit, and the main branch where that left it."""
        head = self.measured(head or "HEAD") if self.follows_git or head else self.project.commits[-1]
        base = self.measured(base) if base else None
        if base == head:
            raise WarehouseError(f"--base and --head are both {head}. Give two commits.")
        if not (self.commit_of or self.follows_git):
            return self._by_time(base, head)
        head = self._spellings.get(head, head)
        ancestry, commit = self._ancestry([head, base or head]), self.commit_of.get(head, head)
        if base:
            earlier = self._measured(ancestry.first_parents(self.commit_of.get(base, base))) or [base]
        elif not (earlier := self._measured(ancestry.main_before(commit))):
            return Comparison(self._along([head]), None, head, why_no_base=self._why_no_base(head, ancestry))
        ancestors = ancestry.up_to(commit)
        before_base = set(ancestry.up_to(self.commit_of.get(earlier[0], earlier[0])))
        on_the_way = self._measured(each for each in ancestors if each not in before_base)
        return Comparison(self._along([*reversed(earlier), *on_the_way, head]), earlier[0], head)

    def history(self) -> Project:
        """HEAD's, which need not have been measured itself."""
        if not (self.follows_git and (head := git.resolved("HEAD"))):
            return self.project
        if not (commits := self._measured(Ancestry(git.parents_from([head]), ()).up_to(head))):
            advice = DEEPEN if self.is_shallow else "Outside the repository, all its commits are shown."
            raise WarehouseError(f"{self.project.name} has no results of HEAD or its ancestors. {advice}")
        return self._along(commits)

    def newest(self) -> str:
        """Git's HEAD if that has results, or else the newest commit by time."""
        head = git.resolved("HEAD") if self.follows_git else None
        return self.name_of.get(head or "", self.project.commits[-1])

    def measured(self, given: str) -> str:
        """The project's name for a label, a hash or any revision."""
        if given in self.project.commits:
            return self._spellings.get(given, given)
        if not (self.follows_git and (commit := git.resolved(given))):
            return self.project.commit(given)
        if commit in self.name_of:
            return self.name_of[commit]
        nearest = self._measured(Ancestry(git.parents_from([commit]), ()).first_parents(commit))
        instead = f", or name its nearest measured ancestor, {short(nearest[0])}" if nearest else ""
        raise WarehouseError(
            f"{self.project.name} has no results of {given} ({short(commit)}). Add them with `kwh add --commit "
            f"{short(commit)}`{instead}."
        )

    def _by_time(self, base: str | None, head: str) -> Comparison:
        earlier = self.project.commits[: self.project.commits.index(head)]
        remarks = ["This repository has none of the project's commits, so they are ordered by time."]
        if not (base := base or next(reversed(earlier), None)) and len(self.project.commits) > 1:
            why = "It is older than the project's other commits. Name its base with --base."
            return Comparison(self.project, None, head, why_no_base=why)
        return Comparison(self.project, base, head, remarks if self.is_foreign else [])

    def _ancestry(self, names: Sequence[str]) -> Ancestry:
        """Git's, if it has the first of these."""
        if names[0] not in self.in_repository:
            return self.recorded
        return Ancestry.from_git([self.in_repository[name] for name in names if name in self.in_repository], self.main)

    def _why_no_base(self, head: str, ancestry: Ancestry) -> str | None:
        if not set(self.project.commits) - {head, *self._spellings}:
            return None
        if head not in self.commit_of:
            return "Its place in the repository is not known, so name its base with --base."
        if self.is_shallow:
            return f"This clone is shallow, and has no measured commit of the main branch before it. {DEEPEN}"
        if not ancestry.on_main:
            return "The repository has no branch main or master, and no remote's default. Name the branch with --main."
        return (
            "No commit of the main branch before it has results. Measure the main branch too, or name an old commit "
            "with --base."
        )

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Where one commit was added under two names."""
        return {name: self.name_of[commit] for name, commit in self.commit_of.items() if name != self.name_of[commit]}

    def _measured(self, commits: Iterable[str]) -> list[str]:
        return [self.name_of[commit] for commit in commits if commit in self.name_of]

    def _along(self, names: Sequence[str]) -> Project:
        return self.project.along(list(dict.fromkeys(names)), self._spellings)


def _spelt_out(hashes: Sequence[str], ordered: Sequence[str]) -> dict[str, str]:
    """The whole hash of each one that begins a commit of these."""
    found = {}
    for name in hashes:
        at = bisect_left(ordered, name.lower())
        if at < len(ordered) and ordered[at].startswith(name.lower()):
            found[name] = ordered[at]
    return found
