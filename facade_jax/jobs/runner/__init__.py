"""What the jobs share: finding inputs, naming results, the record of them, and shards."""
