"""Team strengths: results in, pregame expectations out."""
