-- The definition that each upstream's traces of an operation go by.
select trace_upstream_id, operation, operation_digest, declared_axes, declared_inputs, is_private as is_definition_private
from nearest_to_each_upstream('definitions')
