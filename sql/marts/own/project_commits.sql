-- The commits of your projects and their ancestors, as git had them when results were added. They are private, and let
-- a commit be judged away from its repository.
-- grain: project, commit
-- commit: Its whole hash.
-- parents: Its parents, in git's order.
-- is_on_main: Whether it is the main branch's tip or one of its first parents. Null if that branch was not known.
select
    origin as source, project, "commit",
    arg_max(parents, len(parents)) as parents,  -- A shallow clone shows its oldest commits without any.
    arg_max(is_on_main, version_id) as is_on_main
from staged_git_commits
group by all
