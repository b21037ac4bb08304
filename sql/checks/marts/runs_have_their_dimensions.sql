-- fail: Every run has its attempt, its cohort and its implementation, and so a row in results.
select (select count(*) from fact_runs) as runs, (select count(*) from run_ranks) as ranked
where runs <> ranked
union all
select count(*), null
from (select distinct implementation_digest from fact_runs) anti join dim_implementations using (implementation_digest)
having count(*) > 0
