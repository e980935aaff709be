description: "The project study: projections evolved by genetic programming."
type: object
additionalProperties: false
$defs:
  n_components:
    description: Dimensions of the projection, which is the number of trees in an individual.
    type: integer
    minimum: 1
    maximum: 32
  population:
    description: Individuals in a generation.
    type: integer
    minimum: 2
    maximum: 100000
  generations:
    description: Generations bred after the random one, unless the run stops early.
    type: integer
    minimum: 0
  rows:
    description: Points to draw.
    type: integer
    minimum: 50
    maximum: 100000
  budget:
    type: object
    additionalProperties: false
    properties:
      n_components: {$ref: "#/$defs/n_components"}
      population: {$ref: "#/$defs/population"}
      generations: {$ref: "#/$defs/generations"}
      runs:
        description: Runs on this data set, but no more than `repeats`.
        type: integer
        minimum: 1
properties:
  datasets:
    description: Without Ripley's files, `ripley` gives way to `ripley_drawn`.
    type: array
    minItems: 1
    items:
      enum: [ellipse, ellipse_rt, ripley, ripley_drawn, pima]
  repeats:
    description: Pima's splits, and the most runs that any other data set gets.
    type: integer
    minimum: 1
  train_fraction:
    description: The share of Pima's rows that train.
    type: number
    minimum: 0.05
    maximum: 0.95
  budgets:
    description: The size of each data set's runs. `ripley_drawn` has that of `ripley`.
    type: object
    additionalProperties: false
    properties:
      ellipse: {$ref: "#/$defs/budget"}
      ellipse_rt: {$ref: "#/$defs/budget"}
      ripley: {$ref: "#/$defs/budget"}
      pima: {$ref: "#/$defs/budget"}
  pima_populations:
    description: Population sizes that get one run each on Pima's first split.
    type: array
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/population"}
  patience:
    description: Generations without a gain in fitness that end a run, or null for no such end.
    type: [integer, "null"]
    minimum: 1
  search:
    description: Settings that all runs share.
    type: object
    additionalProperties: false
    properties:
      functions:
        description: The paper's three groups, or single functions.
        type: array
        minItems: 1
        uniqueItems: true
        items:
          enum: [arithmetic, quadratic, trigonometric, add, sub, mul, div, square, sqrt,
                 sin, cos, tan, asin, acos, atan, exp, log]
      cycles:
        description: The most passes that a perceptron makes over the training rows.
        type: integer
        minimum: 1
      initial_depths:
        description: It must be the least and the greatest depth of the first trees, such as [2, 6].
        type: array
        minItems: 2
        maxItems: 2
        items: {type: integer, minimum: 0, maximum: 10}
      tournament_size:
        description: Individuals that compete to become a parent.
        type: integer
        minimum: 1
      crossover_probability:
        description: The share of children that come from crossover. The others are copies.
        type: number
        minimum: 0
        maximum: 1
      max_depth:
        description: The greatest depth of a tree. A lone leaf has depth 0.
        type: integer
        minimum: 1
        maximum: 50
      max_length:
        description: The most nodes in a tree.
        type: integer
        minimum: 3
        maximum: 1000
  ellipses:
    description: How both ellipses are drawn.
    type: object
    additionalProperties: false
    properties:
      train_rows: {$ref: "#/$defs/rows"}
      test_rows: {$ref: "#/$defs/rows"}
      distance_ratio:
        description: On the ellipse, the distances to the foci sum to this × their own distance.
        type: number
        minimum: 1.05
        maximum: 100
  ripley_drawn:
    description: How the stand-in for Ripley's files is drawn.
    type: object
    additionalProperties: false
    properties:
      train_rows: {$ref: "#/$defs/rows"}
      test_rows: {$ref: "#/$defs/rows"}
  baselines:
    description: Classifiers on the original features. Claim P3 needs `logistic`.
    type: array
    uniqueItems: true
    items:
      enum: [perceptron, linear_svm, logistic, mlp, pca_logistic]
  margin:
    description: The shortfall in accuracy that still counts as matching, in claims P2 and P3.
    type: number
    minimum: 0
    maximum: 0.5
  variants:
    description: The paper's future work, compared with the main runs on Ripley and Pima.
    type: object
    additionalProperties: false
    properties:
      options:
        description: Three other searches, and two classifiers trained on the main projections.
        type: array
        uniqueItems: true
        items:
          enum: [auto, validation, fisher, forest, svm]
      repeats:
        description: The most runs that an option gets on a data set.
        type: integer
        minimum: 1
      validation_fraction:
        description: The share of training rows on which the option `validation` scores.
        type: number
        minimum: 0.1
        maximum: 0.9
