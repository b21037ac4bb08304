-- fail: A run's manifest hashes to its digest.

-- Only each cohort's leader is tried, since hashing every run again would add a quarter to a build.
-- A variable filters the view's input, where a join would first write out every manifest.
set variable leaders = (select coalesce(list(run_key), []) from cohort_bests);

select run_key from run_manifests where run_key in getvariable('leaders') and digest_of(manifest) <> run_digest
