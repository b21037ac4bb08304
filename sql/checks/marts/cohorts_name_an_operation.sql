-- fail: Every cohort names an operation that exists.
select comparison_key from dim_cohorts anti join dim_operations using (operation_digest)
