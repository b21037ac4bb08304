-- The source as it declares itself, kept so that its rows can outlast its plug-in.
-- source: Its name.
-- precedence: Whose copy of a result is kept when several origins have it: the lowest. 0 is a measurer.
-- kernelindex_name: What manifests call it.
-- title: Its full name.
-- url: Where it is published.
-- licence_url: Where the licence can be read.
-- is_redistributable: Whether its terms allow passing its rows on.
create table source (
    source varchar, precedence integer, kernelindex_name varchar, title varchar, url varchar, licence varchar,
    licence_url varchar, attribution varchar, rights varchar, is_redistributable boolean
);
