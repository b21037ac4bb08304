"""What a checkpoint is: its files, its layers, and how its weights are stored."""
