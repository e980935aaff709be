advise:
  folds: 5
  repeats: 1
  max_rows: 1000
  max_features: 50
  scaling: { classifiers: [gp, neighbours], population: 10, generations: 3 }
  subset: { max_rows: 200 }
  projection: {}
  boosting: { max_iter: 20, learning_rate: 0.2, max_leaf_nodes: 6, max_bins: 31 }
  formula: { population: 50, generations: 10 }
  unsupervised: { population: 6, generations: 2, explained: 0.9 }
