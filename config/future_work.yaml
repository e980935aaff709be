# The future work of Estébanez et al. (2005): other classifiers as the fitness, and a neural network
# on the projected rows. docs/findings.md has the finding.
#     snakemake project --cores 2 --configfile config/future_work.yaml

studies: [project]
project:
  datasets: [ripley, pima]
  fitness:
    - perceptron
    - name: adaline # Widrow and Hoff's rule
      class: sklearn.linear_model.SGDClassifier
      params: {loss: squared_error, penalty: null, learning_rate: constant, eta0: 0.001, max_iter: 500}
    - name: neighbour
      class: sklearn.neighbors.KNeighborsClassifier
      params: {n_neighbors: 1}
  # scikit-learn's fits are far slower than our perceptron's, so all get the same smaller budget.
  budgets:
    ripley: {population: 100, generations: 30, runs: 10}
    pima: {population: 100, generations: 30}
  pima_populations: [100]
  # A classifier is scored on held-out rows. `validation` shows what that alone does.
  variants: {options: [validation, network], repeats: 20}
