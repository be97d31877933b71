"""The methods of Yang (2016), as baselines."""
