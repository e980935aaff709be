select:
  datasets: [synthetic]
  repeats: 3
  search: {population: 20, generations: 10}
  yardsticks: [informative, random_subsets, laplacian, random_search]
  proxy: {subsets: 30}
  test_trees: 50
  sensitivity: []
