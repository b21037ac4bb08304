-- Each source and origin, with its terms.
-- grain: source
-- source: The source's name, as on the command line.
-- title: Its full name.
-- url: Where it is published.
-- licence_url: Where the licence can be read.
-- is_redistributable: Whether its terms allow passing its rows on.
-- kernelindex_name: What manifests call it.
-- is_measurer: Whether it measures results itself, and does not only relay those of others.
select
    source, title, url, licence, licence_url, attribution, rights, is_redistributable, kernelindex_name,
    precedence = 0 as is_measurer
from registered_sources
union all by name
-- An index may bring results from a source that is not registered.
select distinct
    source, source as title, 'unknown' as licence, source as attribution,
    'Its terms are not known.' as rights, false as is_redistributable, true as is_measurer
from (select source from staged_cohorts union select source from staged_serving_runs)
anti join registered_sources using (source)
