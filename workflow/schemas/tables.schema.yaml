description: Your own tables. Each gets results/tables/NAME/report.html.
type: array
items:
  type: object
  additionalProperties: false
  required: [name, path]
  properties:
    name:
      description: It names a folder, so it holds only letters, digits, _ and -.
      type: string
      pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
    path:
      description: The table's file, absolute or relative to the working folder.
      type: string
    target:
      description: The column of classes. Without it, only the unsupervised selection runs.
      type: string
    groups:
      description: Rows with one value in this column stay on one side of every split.
      type: string
    exclude:
      description: Columns to leave out.
      type: array
      items:
        type: string
    encoding:
      description: The encoding of a text file that is not UTF-8.
      type: string
    header:
      description: Whether the table has column names. By default its first rows decide.
      type: boolean
    decimal:
      description: The decimal mark. By default the numbers decide.
      enum: [".", ","]
    sheet:
      description: The sheet of a workbook. By default the largest.
      type: string
