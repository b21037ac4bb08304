-- From raw/unusable_loads.sql.
-- is_current: Whether nothing has replaced it.
-- row_count: How many rows it had.
-- example: The first reason.
create table unusable_loads (
    load_id varchar, is_current boolean, row_count bigint, example varchar
);
