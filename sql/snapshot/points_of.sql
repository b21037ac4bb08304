-- Stands in for intermediate/slices/points_of.sql.
-- materialize: internal macro
-- parameters: wanted_id, first_group, last_group, its_family, its_gpu, its_library, its_dtype
select
    sizes[1] as size_1, sizes[2] as size_2, sizes[3] as size_3, sizes[4] as size_4, sizes[5] as size_5,
    sizes[6] as size_6, sizes[7] as size_7, latency_ns as ns
from build.slice_rows
where family = its_family and gpu = its_gpu and library = its_library and dtype = its_dtype and slice_id = wanted_id
