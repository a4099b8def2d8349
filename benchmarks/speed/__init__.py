"""`make bench`: our models and their peers, timed in turn on real documents."""
