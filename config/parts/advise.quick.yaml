advise:
  repeats: 1
  max_rows: 2000
  max_features: 100
  scaling: { generations: 50 }
  subset: { population: 20, generations: 8, max_rows: 500 }
  projection: { population: 200, generations: 25 }
  formula: { generations: 200 }
  unsupervised: { generations: 10 }
