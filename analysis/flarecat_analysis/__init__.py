"""Studies of class-imbalance methods, their reports, and forecasts."""
