# Scenario I, and then with one GP setting changed at a time.
scale:
  scenarios:
    - {name: I, population: 50, generations: 100}
    - {name: arithmetic, population: 50, generations: 100, functions: [add, sub, mul, div]}
    - {name: longer, population: 50, generations: 100, max_length: 40}
    - {name: mutating, population: 50, generations: 100, mutation_rate: 0.5}
  yardsticks: []
  fixed_splits: 0
  scale_first: false
  modern_repeats: 0
