"""Immutable folders of Parquet for analysts: writing, checking and opening them."""

FORMAT = 1
PACKAGE = "datapackage.json"
PACKAGE_CHECKSUM = "datapackage.json.sha256"
LATEST = "latest"
VIEWS = "views.sql"
