-- warn: The build reads as many rows of each input as the ingest counted.
select source, load_id, input, rows_landed, rows_read
from load_report join (select *, origin as source from staged_inputs) using (source, load_id, input)
where rows_landed <> rows_read
