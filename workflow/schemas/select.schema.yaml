description: "The select study: multiobjective feature selection."
type: object
additionalProperties: false
$defs:
  objectives:
    description: The qualities that subsets are searched for.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [accuracy, silhouette, pca_loss]}
  inits:
    description: The initial populations.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [random, segmented, fixed, greedy]}
  optimizer:
    description: The multiobjective algorithm.
    enum: [sms_emoa, nsga2]
  population:
    description: Subsets kept, and subsets bred in each generation.
    type: integer
    minimum: 2
    maximum: 10000
  generations:
    description: Generations after the initial population.
    type: integer
    minimum: 0
  crossover_rate:
    description: The chance that an offspring is a uniform cross of two parents.
    type: number
    minimum: 0
    maximum: 1
  mutation_rate:
    description: Bits flipped per offspring, on average.
    type: number
    minimum: 0
  components:
    description: It must be a whole number of principal components, or below 1 their share of the variance.
    type: number
    exclusiveMinimum: 0
    not: {minimum: 1, not: {type: integer}}
  noise_blocks:
    description: Blocks of structured noise, whose columns are alike but unrelated to the class.
    type: integer
    minimum: 0
    maximum: 100
  noise_block_size:
    description: Columns in each block of structured noise.
    type: integer
    minimum: 1
    maximum: 100
  correlation:
    description: A correlation.
    type: number
    minimum: 0
    maximum: 1
  count:
    type: integer
    minimum: 1
  columns:
    type: integer
    minimum: 0
    maximum: 1000
properties:
  datasets:
    description: The synthetic benchmark, and any of the catalogue's tables.
    type: array
    minItems: 1
    x-generated: [synthetic]
  repeats:
    description: Draws of the synthetic benchmark. Each is shared by all formulations.
    $ref: "#/$defs/count"
  objectives: {$ref: "#/$defs/objectives"}
  sizes:
    description: Whether the number of features is minimised or maximised.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [min, max]}
  inits: {$ref: "#/$defs/inits"}
  real:
    description: The smaller design for the catalogue's tables.
    type: object
    additionalProperties: false
    properties:
      repeats:
        description: Splits of each table; select.repeats is the most that count.
        $ref: "#/$defs/count"
      inits: {$ref: "#/$defs/inits"}
  train_fraction:
    description: The share of a catalogue table's rows that is used for training.
    type: number
    minimum: 0.05
    maximum: 0.95
  search:
    description: The evolutionary search.
    type: object
    additionalProperties: false
    properties:
      optimizer: {$ref: "#/$defs/optimizer"}
      population: {$ref: "#/$defs/population"}
      generations: {$ref: "#/$defs/generations"}
      crossover_rate: {$ref: "#/$defs/crossover_rate"}
      mutation_rate: {$ref: "#/$defs/mutation_rate"}
  scoring:
    description: The objectives' settings.
    type: object
    additionalProperties: false
    properties:
      trees: {description: Trees in the accuracy objective's forest., $ref: "#/$defs/count"}
      clusters: {description: Clusters for the silhouette., type: integer, minimum: 2}
      kmeans_starts: {description: Starts of k-means for each subset., $ref: "#/$defs/count"}
      components: {$ref: "#/$defs/components"}
  test_trees:
    description: Trees in the forest that gives a subset's test accuracy.
    $ref: "#/$defs/count"
  yardsticks:
    description: What the fronts are set beside, apart from all features and the majority class.
    type: array
    uniqueItems: true
    items: {enum: [informative, random_subsets, laplacian, greedy, random_search, exact]}
  compare_sizes:
    description: The subset sizes at which claim F4, the tables and the sweeps compare accuracy.
    type: array
    minItems: 1
    uniqueItems: true
    items: {$ref: "#/$defs/count"}
  proxy:
    description: The random subsets on which claim F3 relates each objective to test accuracy.
    type: object
    additionalProperties: false
    properties:
      subsets: {description: Subsets in each repeat., type: integer, minimum: 3}
      size: {description: Features in each subset., $ref: "#/$defs/count"}
  synthetic:
    description: The synthetic benchmark.
    type: object
    additionalProperties: false
    properties:
      train_rows: {description: Training rows., type: integer, minimum: 20, maximum: 100000}
      test_rows: {description: Test rows., type: integer, minimum: 20, maximum: 100000}
      classes: {description: Classes., type: integer, minimum: 2, maximum: 100}
      clusters_per_class: {description: Clusters in each class., $ref: "#/$defs/count"}
      separation: {description: How far apart the clusters lie., type: number, minimum: 0}
      informative: {description: Informative columns., type: integer, minimum: 3, maximum: 1000}
      linear: {description: Linear mixes of informative columns., $ref: "#/$defs/columns"}
      nonlinear: {description: Bent mixes of informative columns., $ref: "#/$defs/columns"}
      redundant_noise: {description: The noise on those mixes (sd)., type: number, minimum: 0}
      sweep: {description: Ever noisier copies of informative columns., $ref: "#/$defs/columns"}
      sweep_range:
        description: It must list two correlations with the original, the first copy's and the last's.
        type: array
        minItems: 2
        maxItems: 2
        items: {$ref: "#/$defs/correlation"}
      noise: {description: Columns of independent noise., $ref: "#/$defs/columns"}
      noise_blocks: {$ref: "#/$defs/noise_blocks"}
      noise_block_size: {$ref: "#/$defs/noise_block_size"}
      noise_correlation: {description: The correlation within a block., $ref: "#/$defs/correlation"}
  sensitivity:
    description: Sweeps on the synthetic benchmark, with size minimised.
    type: array
    items:
      type: object
      additionalProperties: false
      required: [name, objectives, inits, points]
      properties:
        name:
          description: It must be made of letters, digits and underscores.
          type: string
          pattern: ^[A-Za-z0-9_]+$
        objectives: {$ref: "#/$defs/objectives"}
        inits: {$ref: "#/$defs/inits"}
        points:
          description: Each point lists what it changes.
          type: array
          minItems: 1
          uniqueItems: true
          items:
            description: It must change at least one setting.
            type: object
            additionalProperties: false
            minProperties: 1
            properties:
              optimizer: {$ref: "#/$defs/optimizer"}
              population: {$ref: "#/$defs/population"}
              generations: {$ref: "#/$defs/generations"}
              crossover_rate: {$ref: "#/$defs/crossover_rate"}
              mutation_rate: {$ref: "#/$defs/mutation_rate"}
              components: {$ref: "#/$defs/components"}
              noise_blocks: {$ref: "#/$defs/noise_blocks"}
              noise_block_size: {$ref: "#/$defs/noise_block_size"}
              noise_correlation: {$ref: "#/$defs/correlation"}
