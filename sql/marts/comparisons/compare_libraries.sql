-- compare_shapes for two libraries on each GPU, each at its best version for the shape.
-- materialize: macro
-- parameters: a, b
select * exclude (library, b_gpu) rename (a_gpu as gpu) from compare_shapes('library', a, b)
