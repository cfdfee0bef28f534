"""The SQLite file: connections, transactions and migrations."""
