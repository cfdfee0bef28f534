"""Logistic regression by Newton's method, for the few weights that the store ships."""

import numpy


def fit(examples, names, ridge):
    """An example is its features by name, and whether it is a positive one."""
    features = numpy.array([[given[name] for name in names] for given, _ in examples], dtype=float)
    right = numpy.array([is_right for _, is_right in examples], dtype=float)
    weights = numpy.zeros(len(names))
    for _ in range(30):
        likely = 1 / (1 + numpy.exp(-features @ weights))
        curvature = features.T * (likely * (1 - likely)) @ features + ridge * numpy.eye(len(weights))
        weights += numpy.linalg.solve(curvature, features.T @ (right - likely) - ridge * weights)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
