description: The budgets for the advice on each of `tables`.
type: object
additionalProperties: false
$defs:
  population:
    description: Individuals in a generation.
    type: integer
    minimum: 4
  generations:
    description: Generations after the first.
    type: integer
    minimum: 1
properties:
  folds:
    description: Folds of the cross-validation that scores every approach.
    type: integer
    minimum: 3
    maximum: 20
  repeats:
    description: Rounds of that cross-validation.
    type: integer
    minimum: 1
  max_rows:
    description: A longer table is represented by a random sample of this many rows.
    type: integer
    minimum: 50
  max_features:
    description: Of more features, this many are kept by a test on each split's training rows.
    type: integer
    minimum: 2
    maximum: 5000
  scaling:
    description: The comparison of the seven standardizations. The budget is that of its GP.
    type: object
    additionalProperties: false
    properties:
      classifiers:
        description: The classifiers that each standardization is tried on.
        type: array
        minItems: 1
        uniqueItems: true
        items:
          enum: [gp, neighbours]
      population: { $ref: "#/$defs/population" }
      generations: { $ref: "#/$defs/generations" }
  subset:
    description: The search for a small subset that keeps a forest's accuracy.
    type: object
    additionalProperties: false
    properties:
      population: { $ref: "#/$defs/population" }
      generations: { $ref: "#/$defs/generations" }
      max_rows:
        description: Subsets are compared on at most this many of the training rows.
        type: integer
        minimum: 50
  projection:
    description: The search for two dimensions that separate the classes.
    type: object
    additionalProperties: false
    properties:
      population: { $ref: "#/$defs/population" }
      generations: { $ref: "#/$defs/generations" }
      fitness:
        description: The linear classifier that judges a projection.
        enum: [fisher, perceptron]
      max_length:
        description: The most nodes in each dimension's formula.
        type: integer
        minimum: 3
        maximum: 200
  formula:
    description: The search for a readable formula.
    type: object
    additionalProperties: false
    properties:
      population: { $ref: "#/$defs/population" }
      generations: { $ref: "#/$defs/generations" }
  unsupervised:
    description: The selection for a table without a target.
    type: object
    additionalProperties: false
    properties:
      population: { $ref: "#/$defs/population" }
      generations: { $ref: "#/$defs/generations" }
      explained:
        description: The share of the principal components' variation that the subset must explain.
        type: number
        exclusiveMinimum: 0
        maximum: 1
