"""The Markov chain: goal rates by score, time and manpower, solved backwards from the horn."""
