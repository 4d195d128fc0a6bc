"""What every kernel stands on: memory, pointers, scans, lines and hash tables."""
