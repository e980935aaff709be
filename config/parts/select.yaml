# Multiobjective feature selection: see docs/select.md.
select:
  datasets: [synthetic, sonar, ionosphere]
  repeats: 10
  objectives: [accuracy, silhouette, pca_loss]
  sizes: [min, max]
  inits: [random, segmented, fixed] # and greedy
  # Real tables get a smaller design.
  real: {repeats: 5, inits: [fixed]}
  train_fraction: 0.65
  search:
    optimizer: sms_emoa # or nsga2
    population: 50
    generations: 40
    crossover_rate: 0.9
    mutation_rate: 1 # bits flipped per offspring, on average
  scoring: {trees: 30, clusters: 3, kmeans_starts: 3, components: 0.95}
  test_trees: 100
  yardsticks: [informative, random_subsets, laplacian, greedy, random_search, exact]
  compare_sizes: [10, 20]
  proxy: {subsets: 100, size: 10}
  synthetic:
    train_rows: 500
    test_rows: 2000
    classes: 3
    clusters_per_class: 2
    separation: 1.5
    informative: 10
    linear: 20
    nonlinear: 20
    redundant_noise: 0.1
    sweep: 10
    sweep_range: [0.9, 0.1]
    noise: 20
    noise_blocks: 4
    noise_block_size: 5
    noise_correlation: 0.8
  # Where does PCA loss stop working? config/sensitivity.yaml varies more settings.
  sensitivity:
    - name: structured_noise
      objectives: [pca_loss]
      inits: [fixed, greedy]
      points:
        - {noise_blocks: 0, noise_block_size: 5}
        - {noise_blocks: 10, noise_block_size: 5}
        - {noise_blocks: 10, noise_block_size: 10}
        - {noise_blocks: 10, noise_block_size: 20}
