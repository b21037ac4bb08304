"""Common questions, answered from the published tables. These return rows; warehouse.cli prints them."""
