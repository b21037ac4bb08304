-- The few records that are about kernels, apart, so that reading them does not mean reading every result's text.
-- materialize: indexed
select record_id, kind, record from new_records where kind in ('kernel', 'kernel_list')
