"""Confinement: what a student's process may touch, and the system's means of holding it to that."""

from autograder.runner.sandbox.policy import Policy, confine, make_policy

__all__ = ["Policy", "confine", "make_policy"]
