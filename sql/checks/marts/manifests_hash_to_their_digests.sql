-- fail: A run's manifest hashes to its digest.

-- Only the leaders of each source's first cohorts are tried, since hashing every run would add a quarter to a build.
-- A variable filters the view's input, where a join would first write out every manifest.
set variable leaders = (
    select coalesce(flatten(list(keys)), [])
    from (select arg_min(run_key, comparison_key, 3000) as keys from leads group by source)
);

select run_key from run_manifests where run_key in getvariable('leaders') and digest_of(manifest) <> run_digest
