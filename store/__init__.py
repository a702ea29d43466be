"""SQL only: functions take a connection and never commit."""
