-- One slice's sizes and times. Only a snapshot needs more than its id to find them.
-- materialize: internal macro
-- parameters: wanted_id, its_family, its_gpu, its_library, its_dtype
select size_1, size_2, size_3, size_4, size_5, size_6, size_7, ns from build.slice_points where slice_id = wanted_id
