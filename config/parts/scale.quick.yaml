# Scenario I in full, without the additions.
scale:
  scenarios:
    - {name: I, population: 50, generations: 100}
  yardsticks: []
  fixed_splits: 0
  scale_first: false
  modern_repeats: 0
