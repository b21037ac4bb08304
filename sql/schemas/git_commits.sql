-- What git said of a project's commits and their ancestors when results were added.
-- parents: Its parents, in git's order.
-- is_on_main: Whether it is the main branch's tip or one of its first parents. Null if that branch was not known.
create table git_commits (
    project varchar not null, "commit" varchar not null, parents varchar[], is_on_main boolean, version_id integer
);
