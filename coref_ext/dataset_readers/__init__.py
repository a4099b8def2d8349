"""From files to instances, and from instances to batches."""
