-- Each commit of those records.
-- fills: git_commits
select project, version_id, unnest(commits, max_depth := 2) from own_commits where rejection is null
