compare:
  - name: scalings
    datasets:
      - {path: visits.csv, target: outcome}
    methods:
      none: null
      zscore: {class: evoprep.Standardizer, params: {method: zscore}}
    classifiers:
      knn: {class: sklearn.neighbors.KNeighborsClassifier, grid: {n_neighbors: [3, 7]}}
      tree: {class: sklearn.tree.DecisionTreeClassifier, params: {max_features: 2}}
    metrics: [accuracy, neg_log_loss]
    splits: {folds: 3}
