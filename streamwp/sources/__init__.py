"""Where events and results come from: files, the NHL API and a simulator."""
