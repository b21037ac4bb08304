"""What leaves the warehouse: connections, snapshots, the report, charts and alerts."""
