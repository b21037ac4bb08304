"""Which of a project's commits count: in its git repository a commit's ancestors, and elsewhere all, by time."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from warehouse.errors import WarehouseError
from warehouse.own import git
from warehouse.own.series import Project, short

HASH = re.compile("[0-9a-f]{7,64}", re.IGNORECASE)
DEEPEN = "Fetch more of it with `git fetch --unshallow`, or with `fetch-depth: 0` in actions/checkout."
Parents = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Comparison:
    project: Project
    """With only the commits that count, the base's ancestors first."""
    base: str | None
    head: str
    remarks: Sequence[str] = ()


class Lineage:
    def __init__(self, project: Project) -> None:
        self.project = project
        hashes = [name for name in project.commits if HASH.fullmatch(name)]
        self.commit_of = git.resolved_all(hashes) if hashes else {}
        has_whole_hashes = any(len(name) >= 40 for name in hashes)
        if has_whole_hashes and not self.commit_of and (refusal := git.refusal()):
            raise WarehouseError(f"The commits of {project.name} cannot be put in order. {refusal}")
        self.is_shallow = bool(hashes) and git.is_shallow()
        # A shallow clone may be the project's repository without having one measured commit.
        self.follows_git = bool(self.commit_of) or (has_whole_hashes and self.is_shallow)
        if self.follows_git:
            tags = {f"refs/tags/{name}": name for name in project.commits if re.fullmatch(r"[\w./+-]+", name)}
            self.commit_of |= {tags[tag]: commit for tag, commit in git.resolved_all(list(tags)).items()}
        self.name_of = {commit: name for name, commit in self.commit_of.items()}
        self.is_foreign = has_whole_hashes and not self.follows_git and git.resolved("HEAD") is not None

    def comparison(self, base: str | None, head: str | None) -> Comparison:
        """By default HEAD and its nearest measured ancestor, or else the newest and the one before it."""
        head = self.measured(head or "HEAD") if self.follows_git or head else self.project.commits[-1]
        base = self.measured(base) if base else None
        if base == head:
            raise WarehouseError(f"--base and --head are both {head}. Give two commits.")
        if head not in self.commit_of:
            earlier = self.project.commits[: self.project.commits.index(head)]
            if self.follows_git and not base:
                raise WarehouseError(f"The repository has no commit {short(head)}, so name its base with --base.")
            if not self.follows_git:
                remarks = ["This repository has none of the project's commits, so they are ordered by time."]
                return Comparison(self.project, base or next(reversed(earlier), None), head, remarks * self.is_foreign)
        parents = git.parents_from(self.commit_of[head]) if head in self.commit_of else {}
        base = base or self._nearest(parents, self.commit_of[head])
        if not base:
            return self._without_base(head)
        commits = [*self._ancestry(base, parents), *self._ancestry(head, parents)]
        return Comparison(self.project.along(list(dict.fromkeys(commits)), self._spellings()), base, head)

    def has(self, name: str) -> bool:
        """Whether it can tell what came before that commit."""
        return not self.follows_git or name in self.commit_of

    def history(self) -> Project:
        """HEAD's, which need not have been measured itself."""
        if not (self.follows_git and (head := git.resolved("HEAD"))):
            return self.project
        if not (commits := self._measured_in(git.parents_from(head), head)):
            advice = DEEPEN if self.is_shallow else "Outside the repository, all its commits are shown."
            raise WarehouseError(f"{self.project.name} has no results of HEAD or its ancestors. {advice}")
        return self.project.along(commits, self._spellings())

    def measured(self, given: str) -> str:
        """The project's name for a label, a hash or any revision."""
        if given in self.project.commits and given not in self.commit_of:
            return given
        if not (self.follows_git and (commit := git.resolved(given))):
            return self.project.commit(given)
        if commit in self.name_of:
            return self.name_of[commit]
        nearest = self._nearest(git.parents_from(commit), commit)
        raise WarehouseError(
            f"{self.project.name} has no results of {given} ({short(commit)}). Add them with `kwh add --commit "
            f"{short(commit)}`{f', or name its nearest measured ancestor, {short(nearest)}' if nearest else ''}."
        )

    def _without_base(self, head: str) -> Comparison:
        others = len(set(self.project.commits) - {head, *self._spellings()})
        if others and self.is_shallow:
            raise WarehouseError(f"This clone is shallow, and has no measured ancestor of {short(head)}. {DEEPEN}")
        remark = (
            f"None of the project's {others:,} other commits is an ancestor of it. If history was rewritten, measure "
            "its parent, or name an old commit with --base."
        )
        return Comparison(self.project.along([head], self._spellings()), None, head, [remark] * bool(others))

    def _spellings(self) -> dict[str, str]:
        """Where one commit was added under two names."""
        return {name: self.name_of[commit] for name, commit in self.commit_of.items() if name != self.name_of[commit]}

    def _nearest(self, parents: Parents, start: str) -> str | None:
        """By the fewest steps. Of a merge's parents, the first is the branch that was merged into."""
        queue, seen = list(parents.get(start, ())), set(parents.get(start, ()))
        for commit in queue:
            if commit in self.name_of:
                return self.name_of[commit]
            queue += [parent for parent in parents.get(commit, ()) if parent not in seen]
            seen.update(parents.get(commit, ()))
        return None

    def _ancestry(self, name: str, known: Parents) -> list[str]:
        if not (commit := self.commit_of.get(name)):
            return [name]
        return self._measured_in(known if commit in known else git.parents_from(commit), commit)

    def _measured_in(self, parents: Parents, last: str) -> list[str]:
        """Oldest first, with a merged branch just before its merge."""
        ordered, seen, stack = [], {last}, [(last, iter(parents[last]))]
        while stack:
            if parent := next((each for each in stack[-1][1] if each not in seen), None):
                seen.add(parent)
                stack.append((parent, iter(parents.get(parent, ()))))
            else:
                ordered.append(stack.pop()[0])
        return [self.name_of[commit] for commit in ordered if commit in self.name_of]
