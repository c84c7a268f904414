"""Cities, probabilities and metrics: what every stage has in common."""
