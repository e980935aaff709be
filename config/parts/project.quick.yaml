project:
  repeats: 5
  budgets:
    ellipse: {population: 300, generations: 20, runs: 3}
    ellipse_rt: {population: 300, generations: 20, runs: 3}
    ripley: {population: 200, generations: 30}
    pima: {population: 100, generations: 30}
  pima_populations: [100, 200]
  variants: {options: []}
