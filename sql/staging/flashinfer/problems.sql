-- Each definition's description and reference.
-- fills: problems
select 'flashinfer' as source, operation as board, description as statement, reference, is_private from definitions
