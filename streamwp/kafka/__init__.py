"""The exactly-once worker, and publishing to and subscribing from its topics."""
