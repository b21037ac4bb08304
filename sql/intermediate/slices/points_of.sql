-- One slice's sizes and times. The groups let DuckDB skip most of the table, as the names do in a snapshot.
-- materialize: internal macro
-- parameters: wanted_id, first_group, last_group, its_family, its_gpu, its_library, its_dtype
select size_1, size_2, size_3, size_4, size_5, size_6, size_7, ns from build.slice_points
where group_id between first_group and last_group and slice_id = wanted_id
