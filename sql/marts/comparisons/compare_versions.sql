-- compare_shapes for two versions of one library on each GPU.
-- materialize: macro
-- parameters: of_library, a, b
select * exclude (b_gpu) rename (a_gpu as gpu) from compare_shapes('version', a, b, of_library := of_library)
