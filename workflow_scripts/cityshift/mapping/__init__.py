"""From labels to a map, and to the next labels worth getting."""
