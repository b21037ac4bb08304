-- What a board asks for, from a source whose terms allow passing that on.
-- statement: The problem, in words.
-- reference: The code that a result is checked against.
create table problems (
    source varchar not null, board varchar not null, statement varchar, reference varchar, is_private boolean not null
);
