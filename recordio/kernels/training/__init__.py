"""From records to ids and batches."""
