"""What every command starts with: its options checked, and its inputs read and aligned."""
