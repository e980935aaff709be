advise:
  folds: 3
  repeats: 1
  scaling: { classifiers: [gp, neighbours], population: 10, generations: 3 }
  subset: { population: 6, generations: 2, max_rows: 200 }
  projection: { population: 50, generations: 5, fitness: fisher, max_length: 15 }
  formula: { population: 50, generations: 10 }
