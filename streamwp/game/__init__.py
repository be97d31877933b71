"""The facts of one game: its rules, standing events, score, clock and penalty box."""
