"""The claims of the papers that more than one study judges, in the words of the reports."""

# The claims speak of the papers' own methods, whatever others a study runs.
SEVEN = ["original", "vector", "manhattan", "maximum", "minmax", "peldschus", "zscore"]

STATEMENTS = {
    "S1": "Scaling changes accuracy",
    "S2": "Min-Max is best at the smallest budget",
    "S3": "Vector is best at the larger budgets",
    "S4": "Manhattan and Z-score are the worst",
    "S5": "Standardizing beats not doing so",
    "S6": "The effect fades as the budget grows",
    "S7": "Standardizing makes runs more stable",
    "S8": "Standardizing reaches the same accuracy in fewer generations",
    "F1": "The formulation changes the outcome",
    "F2": "Silhouette favours trivially small subsets",
    "F3": "Silhouette is a weak proxy for accuracy",
    "F4": "PCA loss gives compact subsets as accurate as supervised search",
    "F5": "The start matters",
    "P3": "Three evolved dimensions do as well as all features",
}
