project:
  repeats: 5
  budgets:
    ellipse: {population: 300, generations: 20}
    ellipse_rt: {population: 300, generations: 20}
    ripley: {population: 200, generations: 30}
    pima: {population: 100, generations: 20}
  pima_populations: [100, 200]
  baselines: [perceptron, linear_svm, logistic, pca_logistic]
  variants: {options: []}
