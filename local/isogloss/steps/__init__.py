"""What every step shares: its stamp, its lock, and writing its output whole or not at all."""
