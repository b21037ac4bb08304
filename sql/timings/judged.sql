-- The rows of `given`, which has every column of schemas/timings.sql, with the rejections that all sources share.
select * replace (
    coalesce(
        rejection,
        if_missing('operation', as_name(operation), true),
        if_missing('gpu', as_name(gpu), true),
        if_missing('library', as_name(library), true),
        case when status = 'passed' then coalesce(
            if_missing('value', value, true),
            if_missing('unit', unit, true),
            case when not (value > 0 and value < 1e18) then rejected('NO_MEASUREMENT', 'its value is ' || value) end
        ) end
    ) as rejection,
    case when value > 0 and value < 1e18 and unit is not null then value end as value
)
from given
