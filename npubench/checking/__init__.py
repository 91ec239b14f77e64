"""Input tensors, references and the accuracy rule. This is the part that needs NumPy."""
