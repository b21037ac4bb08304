-- Why the last build rebuilt or skipped each part of each model. A staging has one, and the warehouse's, build.state,
-- repeats those too.
-- model: Its name. A staging model's starts with its source, and a user's own with `models/`.
-- is_rebuilt: Whether the last build made it anew.
-- part: Its key, such as a file or a group of timings. Empty for a model as a whole.
-- reason: new, its code changed, its inputs changed, selected or unchanged.
-- code: A hash of its SQL and of the macros and Python that run it.
-- inputs: A text that changes whenever what it reads does.
-- output: The same for its own rows.
create table state (
    model varchar, part varchar, is_rebuilt boolean, reason varchar, code varchar, inputs varchar, output varchar
);
