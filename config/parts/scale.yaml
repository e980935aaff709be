# Al Shorman et al. (2018): see docs/scale.md.
scale:
  datasets:
    [breast_cancer, ionosphere, parkinsons, ilpd, blood, haberman, mammographic, monks, sonar, australian]
  methods: [original, vector, manhattan, maximum, minmax, peldschus, zscore]
  repeats: 30
  train_fraction: 0.65
  scenarios: # each may also override a GP setting, such as mutation_rate
    - {name: I, population: 50, generations: 100}
    - {name: II, population: 100, generations: 200}
    - {name: III, population: 200, generations: 500}
  yardsticks: [majority, logistic, forest]
  # Three additions that repeat the first scenario. 0 or false switches one off.
  fixed_splits: 7 # all repeats on each of this many splits, to measure split luck
  scale_first: true # standardize before splitting
  modern_repeats: 15 # the second arm, with the modern GP
