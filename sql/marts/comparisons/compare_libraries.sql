-- compare_shapes for two libraries on each GPU, each at its newest trusted version.
-- materialize: macro
-- parameters: a, b, all_versions := false
select * exclude (library, b_gpu) rename (a_gpu as gpu) from compare_shapes('library', a, b, all_versions := all_versions)
