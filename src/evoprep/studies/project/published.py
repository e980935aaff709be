"""The figures of Estébanez, Aler and Valls (2005) that ours are set beside."""

ACCURACY = {"ellipse": 1.0, "ellipse_rt": 0.999, "ripley": 0.9481, "pima": 0.7865}
BEST_EARLIER_ON_PIMA = 0.777  # This was the best of 22 algorithms.

# The paper states only these parts of its budgets.
BUDGETS = {
    "ellipse": {"population": 5000, "generations": 500},
    "ellipse_rt": {"population": 5000, "generations": 500},
    "ripley": {"generations": 350, "runs": 5},
    "pima": {"population sizes": 5},
}
CYCLES = 500
