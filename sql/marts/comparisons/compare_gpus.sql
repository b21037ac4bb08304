-- compare_shapes for two GPUs, such as 'h100' and 'b200', for each library at its best version for the shape.
-- materialize: macro
-- parameters: a, b
select * from compare_shapes('gpu', a, b)
