-- One member of a manifest's measurements, in canonical order. Null without a value.
create temp macro quantile_json(metric, statistic, unit, value) as
    '{"metric":"' || metric || '","statistic":"' || statistic || '","unit":"' || unit || '","value":'
    || json_number(value) || '}';
