# Sample homework
#
# The questions are typeset in questions.html. Fill in each blank, run `python check.py`, and hand
# in this file as sample.py.

import numpy as np

variant = "SVUYAUDX"  # Keep this line: it says which numbers you have.


# ================================================================================================
# Question 1. Bayes' rule for an alarm (8 points)
#
# Let B be the event that a card payment is fraudulent, and A the event that the bank blocks it.
# You know that P(B) = 0.15, P(A ∣ B) = 0.7 and P(A ∣ ¬B) = 0.02.


# 1.1 (1 point) Find P(A).
# Give the value to at least 3 significant figures, rounding only at the end. Write it as in 0.25
# or "10/11".
q1_evidence = 0.122


# 1.2 (2 points) Find P(B ∣ A).
# Give the value to at least 3 significant figures, rounding only at the end. Write it as in 0.25
# or "10/11".
q1_posterior = "105/122"


# 1.3 (2 points) In general, let p = P(B), s = P(A ∣ B) and f = P(A ∣ ¬B). Give a formula for
# P(B ∣ ¬A).
# You may use `p`, `s`, `f`. Write it in quotes, as in r"2x^2/(1 + e^-x)".
q1_general = r"(1 - s) p/((1 - s) p + (1 - f)(1 - p))"


# 1.4 (3 points) Write `belief`.
def belief(prior, hit, false_alarm, readings):
    """Return P(B given all the readings), as a float.

    prior is P(B), hit is P(A | B) and false_alarm is P(A | not B), each
    strictly between 0 and 1. readings is a boolean array of 0 to 20
    observations, True where A happened. They are independent given B, and
    also given not B.
    """
    i = 0
    while i < len(readings):
        prior = prior * hit
    return prior


# ================================================================================================
# Question 2. One gradient step on least squares (6 points)
#
# Let L(w) = (1/2)‖Xw − y‖^2, where the rows of X are the samples, with
#     X = [[3, −1], [−2, −2], [1, −3]], y = [−1, −1, 5]ᵀ, w = [2, 1]ᵀ.


# 2.1 (2 points) Find ∇L(w).
# Give each value exactly. Write it as in [4, "-1/2"].
q2_grad = [22, 22]


# 2.2 (1 point) Take one gradient-descent step of size 0.05. Give the new w.
# Give each value exactly. Write it as in [4, "-1/2"].
q2_step = [0.9, -0.1]


# 2.3 (3 points) Write `gradient`.
def gradient(X, y, w):
    """Return the gradient of L at w, with shape (d,).

    X has shape (n, d), y has shape (n,) and w has shape (d,), for any n and
    d from 1 up.
    """
    return X.T @ (X @ w - y)


# ================================================================================================
# Question 3. The MLE for Poisson counts (5 points)
#
# Particles strike a detector at random, at a mean rate of θ a minute. You count them in each of n
# separate 2-minute windows. The counts are independent and Poisson:
#     p(x) = (λ^x e^(−λ))/(x!), λ = 2θ, θ > 0.


# 3.1 (4 points) Derive the maximum-likelihood estimate (MLE) of θ from x_1, ..., x_n. Give the
# likelihood, its logarithm, the derivative of that, and the estimator. Assume that some count is
# positive. Write sums and products over the sample as in `sum_i x_i` and `prod_i x_i`.
# Show your steps, one per line, ending with the result. You may use `theta`, `x`, `n`. Write it
# as a list of lines, each like r"L = 2x + 1".
q3_mle = [
    r"L = prod_i (2 theta)^x_i e^(-2 theta) / x_i!",
    r"log L = sum_i (x_i log(2 theta) - 2 theta - log(x_i!))",
    r"(sum_i x_i)/theta - 2 n = 0",
    r"theta = (sum_i x_i)/(2 n)",
]


# 3.2 (1 point) Find the MLE of θ for the counts 4, 6, 6, 6, 4.
# Give the value exactly. Write it as in 0.25 or "10/11".
q3_estimate = "13/5"
