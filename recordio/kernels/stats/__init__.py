"""What `stats` counts and `verify` checks."""
