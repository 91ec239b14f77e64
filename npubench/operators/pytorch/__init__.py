"""PyTorch as a reference, and the signatures of its tensor operators."""
