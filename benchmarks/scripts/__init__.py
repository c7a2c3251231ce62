"""What a user would write in place of a stage or command. Each is timed as a whole process."""
