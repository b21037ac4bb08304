-- The ranks that the site gave.
from raw_ranks
