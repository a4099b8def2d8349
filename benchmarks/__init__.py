"""`make bench`: ours and the peers, interleaved, on real documents."""
