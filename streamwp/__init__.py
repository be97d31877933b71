"""Live win probabilities for ice hockey."""
