# Your own tables, and the budgets for the advice on them: see docs/tables.md.
tables: [] # such as [{name: patients, path: patients.csv, target: outcome}]

advise:
  folds: 5
  repeats: 2
  max_rows: 5000
  max_features: 200
  scaling: { classifiers: [gp, neighbours], population: 50, generations: 100 }
  subset: { population: 30, generations: 20, max_rows: 1000 }
  projection: { population: 300, generations: 50, fitness: fisher, max_length: 25 }
  formula: { population: 200, generations: 500 }
  unsupervised: { population: 50, generations: 40, explained: 0.9 }
