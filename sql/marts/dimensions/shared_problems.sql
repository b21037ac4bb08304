-- Problems that two sources both pose, such as those that SOL took from FlashInfer: one's name is the other's with a
-- number in front. Their results are not comparable, since harness and cases differ.
-- grain: source, operation, other_source
-- source: The source that numbers its problems.
-- other_source: The source that it took the problem from.
-- other_operation: The problem's name there.
with posed as (select distinct source, operation from dim_cohorts),

numbered as (select source, board as operation from dim_boards union from posed)

select numbered.source, numbered.operation, posed.source as other_source, posed.operation as other_operation
from numbered
-- A name with sizes in it says which problem it is. A bare one, such as rms_norm, does not.
join posed on posed.operation = regexp_extract(numbered.operation, '^\d+_(.*\d.*)', 1) and posed.source <> numbered.source
