import numpy as np

aclnn = "aclnnSigmoid"
domain = (-8, 8)


def reference(x):
    return 1 / (1 + np.exp(-x))
