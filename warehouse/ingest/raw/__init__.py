"""The raw zone: immutable loads, from which everything else can be rebuilt."""
