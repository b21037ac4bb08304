"""The parts that layers are made of."""
