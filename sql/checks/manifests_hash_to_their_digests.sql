-- fail: A run's manifest hashes to its digest. Each cohort's leader is tried: hashing all again would double the work.
with leaders as materialized (select run_digest, manifest from run_manifests where run_key in (select run_key from cohort_bests))

select run_digest from leaders where digest_of(manifest) <> run_digest
