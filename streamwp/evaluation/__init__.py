"""Training and scoring models on recorded games."""
