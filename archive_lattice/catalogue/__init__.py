"""OUT on disk: the schema, the Parquet parts and their writer, the ledger, migration and the lock."""
