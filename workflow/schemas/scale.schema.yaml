description: The scale study. docs/scale.md explains it.
type: object
additionalProperties: false
properties:
  datasets:
    description: Names from the catalogue.
    type: array
    minItems: 1
  methods:
    description: The standardizations to compare.
    type: array
    minItems: 1
    uniqueItems: true
    items:
      enum: [original, vector, manhattan, maximum, minmax, peldschus, zscore]
  repeats:
    description: The number of splits. Each method is run once on each, in each scenario.
    type: integer
    minimum: 1
    maximum: 10000
  train_fraction:
    description: The share of rows that a split trains on.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
  scenarios:
    description: Budgets of GP. Those named I, II and III are set beside the paper's.
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [name, population, generations]
      properties:
        name:
          description: A name starts with a letter, and holds only letters, digits, _ and -.
          type: string
          pattern: ^[A-Za-z][A-Za-z0-9_-]{0,39}$
        population:
          type: integer
          minimum: 2
          maximum: 100000
        generations:
          type: integer
          minimum: 1
          maximum: 100000
        functions:
          description: Names from docs/engine.md. The default is the paper's 17.
          type: array
          minItems: 1
          uniqueItems: true
          items:
            type: string
        max_length:
          description: Nodes in an expression. The paper's limit of 15 leaves 13.
          type: integer
          minimum: 1
          maximum: 1000
        max_depth:
          description: Levels in an expression. The paper's limit of 15 leaves 13.
          type: integer
          minimum: 1
          maximum: 255
        tournament_size:
          type: integer
          minimum: 1
          maximum: 100000
        mutation_rate:
          description: The chance that a child is mutated.
          type: number
          minimum: 0
          maximum: 1
        elites:
          description: How many of the best survive unchanged; fewer than the population.
          type: integer
          minimum: 0
        internal_point_rate:
          description: The chance that crossover cuts at a function rather than a leaf.
          type: number
          minimum: 0
          maximum: 1
  yardsticks:
    description: Ordinary classifiers to score on the same splits.
    type: array
    uniqueItems: true
    items:
      enum: [majority, logistic, forest]
  fixed_splits:
    description: On how many splits to run all repeats of the first scenario; at most repeats count.
    type: integer
    minimum: 0
  scale_first:
    description: Whether to repeat the first scenario with standardization before splitting.
    type: boolean
  modern_repeats:
    description: On how many splits to run the modern GP; at most repeats count.
    type: integer
    minimum: 0
