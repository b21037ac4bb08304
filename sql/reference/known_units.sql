-- Units that can be converted into each other: those of one quantity.
select unit, quantity, size::double as size
from (values
    ('ns', 'time', 1), ('us', 'time', 1e3), ('µs', 'time', 1e3), ('ms', 'time', 1e6), ('s', 'time', 1e9),
    ('B', 'memory', 1), ('KiB', 'memory', 1024), ('MiB', 'memory', 1048576), ('GiB', 'memory', 1073741824),
    ('MB', 'memory', 1e6), ('GB', 'memory', 1e9),
    ('FLOP/s', 'arithmetic', 1), ('GFLOP/s', 'arithmetic', 1e9), ('TFLOP/s', 'arithmetic', 1e12),
    ('PFLOP/s', 'arithmetic', 1e15),
    ('B/s', 'transfer', 1), ('MB/s', 'transfer', 1e6), ('GB/s', 'transfer', 1e9), ('GiB/s', 'transfer', 1073741824),
    ('TB/s', 'transfer', 1e12), ('kB/s', 'transfer', 1e3), ('KiB/s', 'transfer', 1024), ('MiB/s', 'transfer', 1048576),
    ('TiB/s', 'transfer', 1099511627776)
) as units(unit, quantity, size)
