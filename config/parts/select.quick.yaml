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
