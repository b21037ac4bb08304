-- Each distinct config as canonical JSON, or null if it is not JSON.
select text, canonical_json(try_cast(text as json)) as config, is_object(try_cast(text as json)) as is_object
from (select distinct coalesce(extra_benchmark_config_str, '{}') as text from raw_sheet)
