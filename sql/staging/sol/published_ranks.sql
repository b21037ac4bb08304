-- The ranks that the site gave.
-- fills: published_ranks
from raw_ranks
