"""What every part of avlu shares."""
