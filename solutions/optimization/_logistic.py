"""The logistic model in floats, safe at any logit."""

import numpy as np


def sigmoid(z):
    return np.exp(-np.logaddexp(0, -z))


def mean_loss(X, y, w):
    return np.mean(np.logaddexp(0, X @ w) - y * (X @ w))


def mean_gradient(X, y, w):
    return X.T @ (sigmoid(X @ w) - y) / len(y)
