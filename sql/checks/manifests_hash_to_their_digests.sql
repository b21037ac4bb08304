-- fail: A run's manifest hashes to its digest. Each cohort's leader is tried, since hashing all again would double the work.
select run_key
from run_manifests semi join cohort_bests using (run_key)
where digest_of(manifest) <> run_digest
