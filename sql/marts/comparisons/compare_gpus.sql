-- compare_shapes for two GPUs, such as 'h100' and 'b200', for each library at its newest trusted version on each.
-- materialize: macro
-- parameters: a, b, all_versions := false
select * from compare_shapes('gpu', a, b, all_versions := all_versions)
