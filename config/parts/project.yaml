# Estébanez, Aler and Valls (2005): see docs/project.md.
project:
  datasets: [ellipse, ellipse_rt, ripley, pima] # without Ripley's files, ripley_drawn stands in
  repeats: 20 # Pima's splits; no other data set gets more runs than this either
  train_fraction: 0.75 # Pima's
  budgets:
    ellipse: {n_components: 2, population: 5000, generations: 500, runs: 3}
    ellipse_rt: {n_components: 3, population: 5000, generations: 500, runs: 3}
    ripley: {n_components: 3, population: 500, generations: 350, runs: 5}
    pima: {n_components: 3, population: 300, generations: 100}
  pima_populations: [100, 200, 300, 400, 500] # one run each on the first split, as in the paper
  patience: 50 # generations without gain that end a run; null gives the paper's full budget
  search:
    functions: [arithmetic, quadratic] # groups (also trigonometric) or single functions
    cycles: 500
    initial_depths: [2, 6]
    tournament_size: 7
    crossover_probability: 0.9
    max_depth: 17
    max_length: 200
  ellipses: {train_rows: 1000, test_rows: 1000, distance_ratio: 1.5}
  ripley_drawn: {train_rows: 250, test_rows: 1000}
  baselines: [perceptron, linear_svm, logistic, mlp, pca_logistic]
  margin: 0.03 # how far behind still counts as matching, in claims P2 and P3
  variants: # the paper's future work, on Ripley and Pima
    options: [auto, validation, fisher, forest, svm]
    repeats: 5
    validation_fraction: 0.3
