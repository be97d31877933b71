"""What goes in and comes out: events, updates, their encoding and their schemas."""
