"""Raw to warehouse: runs the SQL in sql/, source by source and then across sources."""
