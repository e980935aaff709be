# A small but real version of each study, in under three minutes on two cores.

# Scenario I in full, without the additions.
scale:
  scenarios:
    - {name: I, population: 50, generations: 100}
  yardsticks: []
  fixed_splits: 0
  scale_first: false
  modern_repeats: 0

# Six repeats are the fewest with which a paired rank test can be significant.
select:
  datasets: [synthetic]
  repeats: 6
  inits: [random, fixed]
  search: {population: 20, generations: 9}
  test_trees: 30
  yardsticks: [informative, random_subsets]
  proxy: {subsets: 40}
  synthetic: {train_rows: 250, test_rows: 500}
  sensitivity: []

# Smaller searches, and none of the options past the paper.
project:
  repeats: 5
  budgets:
    ellipse: {population: 300, generations: 20}
    ellipse_rt: {population: 300, generations: 20}
    ripley: {population: 200, generations: 30}
    pima: {population: 100, generations: 20}
  pima_populations: [100, 200]
  baselines: [perceptron, linear_svm, logistic, pca_logistic]
  variants: {options: []}

# Only for the target `suite`. MONK's table is generated, so it also runs without any download.
suite:
  datasets: [monks, ionosphere, sonar, breast_cancer, wine, vehicle]
  max_test_rows: 200
  tuned_repeats: 1
  scaling:
    max_train_rows: 100
    scenarios:
      - {name: I, population: 50, generations: 100, repeats: 3}
    repeats: {modern: 0, neighbours: 2, svm: 2, logistic: 0, forest: 0}
  selection:
    {max_train_rows: 100, repeats: 2, min_columns: 6, sizes: [3], population: 10, generations: 5, proxy_subsets: 10}
  projection: {max_train_rows: 100, repeats: 2, dimensions: [3], population: 50, generations: 5}

# For your own tables: evoprep run TABLE --quick
advise:
  repeats: 1
  max_rows: 2000
  max_features: 100
  scaling: { generations: 50 }
  subset: { max_rows: 500 }
  boosting: { max_iter: 50, learning_rate: 0.15, max_leaf_nodes: 8, max_bins: 63 }
  formula: { generations: 200 }
  unsupervised: { generations: 10 }
